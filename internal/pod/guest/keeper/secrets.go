package keeper

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/pod/streams"
)

// secretsSocket has no file, and only the container's own network can reach it.
const secretsSocket = "@omh-secrets"

// withSecrets waits for what the container's spec must not hold, and becomes the command.
func withSecrets() error {
	listener, err := net.Listen("unix", secretsSocket)
	if err != nil {
		return err
	}
	conn, err := listener.Accept()
	if err != nil {
		return err
	}
	var secrets streams.Secrets
	if err := json.NewDecoder(conn).Decode(&secrets); err != nil {
		return err
	}
	command := secrets.Command
	if len(command) == 0 {
		return errors.New("the secrets came with no command")
	}
	for name, value := range secrets.Env {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	program, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	return syscall.Exec(program, command, os.Environ())
}

// giveSecrets passes one JSON object from standard input to withSecrets, and prints a line when it has.
func giveSecrets() error {
	var secrets json.RawMessage
	if err := json.NewDecoder(os.Stdin).Decode(&secrets); err != nil {
		return err
	}
	conn, err := net.Dial("unix", secretsSocket)
	for deadline := time.Now().Add(20 * time.Second); err != nil && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		conn, err = net.Dial("unix", secretsSocket)
	}
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.Write(secrets); err != nil {
		return err
	}
	_, err = io.WriteString(os.Stdout, "{}\n")
	return err
}
