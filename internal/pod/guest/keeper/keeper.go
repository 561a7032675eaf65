// Package keeper is the guest's side of an engine that copies: it serves the volume, and the pods' sockets.
package keeper

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/file/mirror"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/streams"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

// Main runs one of: hold, serve, give-secrets, and with-secrets.
func Main(args []string) int {
	var err error
	switch strings.Join(args, " ") {
	case "hold":
		hold()
	case "serve":
		err = serve()
	case "give-secrets":
		err = giveSecrets()
	case "with-secrets":
		err = withSecrets()
	default:
		fmt.Fprintln(os.Stderr, "usage: omh guest keeper hold | serve | give-secrets | with-secrets")
		return 2
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "omh keeper:", err)
		return 1
	}
	return 0
}

const (
	// inUseFile has a shared lock from each server in the container.
	inUseFile = "/tmp/omh-keeper.lock"
	idleTime  = 10 * time.Minute
)

// hold is the keeper's first process. It ends once no host has been connected for a while.
func hold() {
	lock := flock.New(inUseFile)
	for used := time.Now(); time.Since(used) < idleTime; {
		time.Sleep(idleTime / 20)
		if free, _ := lock.TryLock(); !free {
			used = time.Now()
		}
		_ = lock.Unlock() // if it stays, the next server waits only until this ends
	}
}

// serve answers the host on standard input and output. In a pod's container there is no volume, and it only dials.
func serve() error {
	var greeting streams.Greeting
	if _, err := os.Stat(paths.Volume); err == nil {
		lock := flock.New(inUseFile)
		defer lock.Close()
		if err := lock.RLock(); err != nil {
			return err
		}
		if greeting.Volume, err = volumeName(); err != nil {
			return err
		}
	}
	if err := streams.Send(os.Stdout, greeting); err != nil {
		return err
	}

	ctx := context.Background()
	copies := mirror.Keeper{Files: filepath.Join(paths.Volume, paths.Files), State: filepath.Join(paths.Volume, "agreed")}
	streams.New(standardStreams(), false).Serve(func(stream net.Conn) {
		var call streams.Call
		if streams.Receive(stream, &call) != nil {
			return
		}
		if call.Address == "" {
			_ = copies.Serve(ctx, stream) // the host sees the stream end, and says so
			return
		}
		conn, err := unixsock.Dial(ctx, call.Address)
		streams.Join(stream, conn, err)
	})
	return nil
}

// standardStreams can be closed in the middle of a read, which is how a silent link is given up.
func standardStreams() io.ReadWriteCloser {
	_ = syscall.SetNonblock(0, true) // without it, the server lasts until the engine ends its input
	in := os.NewFile(0, "stdin")
	return struct {
		io.ReadCloser
		io.Writer
	}{in, os.Stdout}
}

func volumeName() (string, error) {
	file := filepath.Join(paths.Volume, "name")
	unlock, err := atomicfile.Lock(context.Background(), file+".lock")
	if err != nil {
		return "", fmt.Errorf("write to the volume: %w", err)
	}
	defer unlock()
	if name, err := os.ReadFile(file); !os.IsNotExist(err) {
		return string(name), err
	}
	name := strings.ToLower(rand.Text()[:10])
	return name, atomicfile.Write(file, []byte(name), 0o644)
}
