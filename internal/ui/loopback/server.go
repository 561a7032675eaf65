// Package loopback runs the server of a repository's pages, and keeps other web
// sites and the machine's other users out of it.
package loopback

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
)

// The files in a page's state folder.
const (
	recordFile = "page.json"
	// aliveFile is locked for as long as the server lives, so a record is never believed after a crash.
	aliveFile = "page.alive"
	// controlFile is locked while a server is started or stopped.
	controlFile = "page.lock"
	logFile     = "page.log"
)

type record struct {
	Version int    `json:"version"`
	PID     int    `json:"pid"`
	Address string `json:"address"`
	// Build tells one omh from the next. An earlier omh didn't record it.
	Build string `json:"build,omitempty"`
}

// build changes when the binary is replaced.
func build() string {
	self, _ := os.Executable()
	info, err := os.Stat(self)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), "-", info.ModTime().UnixNano())
}

// Serve is the work of the process that Start starts. It returns when Stop ends it.
func Serve(ctx context.Context, state string, handler http.Handler) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	unlock, err := atomicfile.Lock(ctx, filepath.Join(state, aliveFile))
	if err != nil {
		return err
	}
	defer unlock()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()

	// Every user of the machine can reach a loopback port, but only this one can read the record.
	secret := "/" + rand.Text()
	mux := http.NewServeMux()
	mux.Handle(secret+"/", ownerOnly(http.StripPrefix(secret, handler)))
	address := "http://" + listener.Addr().String() + secret + "/"
	err = atomicfile.WriteJSON(filepath.Join(state, recordFile), record{1, os.Getpid(), address, build()}, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(filepath.Join(state, recordFile))

	go stopWhenGone(ctx, filepath.Join(state, recordFile), stop)

	server := &http.Server{Handler: mux, ConnContext: withPeer, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// stopWhenGone ends a server whose record has been deleted, since Stop could never find it again.
func stopWhenGone(ctx context.Context, record string, stop func()) {
	for ctx.Err() == nil {
		time.Sleep(10 * time.Second)
		if _, err := os.Stat(record); os.IsNotExist(err) {
			stop()
		}
	}
}
