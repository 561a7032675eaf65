package login

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/policy"
)

// commandTimeout leaves the user time to unlock a password manager.
const commandTimeout = time.Minute

// A KeyCommand is a model's key_command, with what turns its output into a route's headers.
type KeyCommand struct {
	Model, Command string
	// Dir is where it runs. That is never a repository, whose files it might obey.
	Dir     string
	Keys    []adapters.Key
	Headers map[string]string
}

// Run runs the command on the host, and returns the route's headers.
func (c KeyCommand) Run(ctx context.Context) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var output, complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, "sh", "-c", c.Command)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Dir, &output, &complaint, time.Second
	err := cmd.Run()
	secret := strings.TrimSpace(output.String())
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = fmt.Errorf("it had not ended after %s", commandTimeout)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // a password manager may leave its agent running
		err = errors.New(strings.TrimSpace(fmt.Sprintf("%v\n%.2000s", err, redact.Text(complaint.String()))))
	case secret == "" || strings.ContainsFunc(secret, func(r rune) bool { return r < ' ' || r > '~' }):
		err = errors.New("it must print the key on one line, and nothing else")
	default:
		return Headers(c.Headers, adapters.Provider{Keys: c.Keys}.KeyFor("", secret), secret), nil
	}
	return nil, notice.Errorf("the key_command of the model %s failed: %w", c.Model, err).
		Hinting("try it in your shell, and correct it with git omh config edit")
}

// A Renewer runs a KeyCommand again whenever a gateway's key is refused. It is a process of its
// own, since an agent outlives the terminal that launched it, and it ends when the route does.
type Renewer struct {
	KeyCommand
	Engine  string
	Gateway pod.Socket
	Renewal string
}

// Spawn starts the renewer, in the environment that gave the first key.
func (r Renewer) Spawn() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// Its headers may hold secrets, so they go through a pipe and not in an argument.
	in, out, err := os.Pipe()
	if err != nil {
		return err
	}
	defer out.Close()
	cmd := exec.Command(self, "auth", "--renew")
	cmd.Dir, cmd.Stdin, cmd.SysProcAttr = r.Dir, in, &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(cmd.Start(), in.Close()); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // the gateway says so if it has gone
	return json.NewEncoder(out).Encode(r)
}

// Serve is the renewer's process.
func (r Renewer) Serve(ctx context.Context, engines pod.Engines) error {
	engine := engines.Named(r.Engine)
	gateway := client.Gateway{Dial: func(ctx context.Context) (net.Conn, error) { return engine.Dial(ctx, r.Gateway) }}
	return gateway.Renew(ctx, r.Renewal, func() policy.Key {
		headers, err := r.Run(ctx)
		if err != nil {
			// The agent reads this, so what the command said stays on the host.
			return policy.Key{Error: fmt.Sprintf("the key_command of the model %s failed on the host", r.Model)}
		}
		return policy.Key{Headers: headers}
	})
}
