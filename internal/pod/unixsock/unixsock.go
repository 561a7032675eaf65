// Package unixsock serves and dials unix sockets in folders that are shared
// with a pod. Such a path may be longer than a socket address can hold, and the
// agent may have put a symlink where the socket should be.
package unixsock

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

var errNotSocket = errors.New("not a socket")

// Listen serves a socket at path, replacing any file or symlink that is there.
// The socket's file outlives the listener, so that a server that is slow to
// close can't remove the socket of its successor.
func Listen(path string) (net.Listener, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	dir, release, err := shortenDir(filepath.Dir(path))
	if err != nil {
		return nil, failed("listen", path, err)
	}
	defer release()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: filepath.Join(dir, filepath.Base(path))})
	if err != nil {
		return nil, failed("listen", path, err)
	}
	listener.SetUnlinkOnClose(false)
	return listener, nil
}

// Dial connects to the socket at path, and refuses a symlink there. The error
// matches fs.ErrNotExist or syscall.ECONNREFUSED when nothing serves it.
func Dial(ctx context.Context, path string) (net.Conn, error) {
	address, release, err := shortenSocket(path)
	if err != nil {
		return nil, failed("dial", path, err)
	}
	defer release()
	conn, err := new(net.Dialer).DialContext(ctx, "unix", address)
	if err != nil {
		return nil, failed("dial", path, err)
	}
	return conn, nil
}

// failed names the caller's path in place of the short one, which means nothing to a reader.
func failed(op, path string, err error) error {
	if inner, ok := errors.AsType[*net.OpError](err); ok {
		err = inner.Err
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

// Dialer returns a function that dials the socket at path.
func Dialer(path string) func(context.Context) (net.Conn, error) {
	return func(ctx context.Context) (net.Conn, error) { return Dial(ctx, path) }
}
