package unixsock_test

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

func listen(t *testing.T, path string) net.Listener {
	t.Helper()
	listener, err := unixsock.Listen(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

func connected(t *testing.T, path string) (client, server net.Conn) {
	t.Helper()
	listener := listen(t, path)
	client, err := unixsock.Dial(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	if server, err = listener.Accept(); err != nil {
		t.Fatal(err)
	}
	return client, server
}

func TestAReplyFollowsAHalfCloseOverLongPaths(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("long", 50))
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	client, near := connected(t, filepath.Join(dir, "near.sock"))
	far, server := connected(t, filepath.Join(dir, "far.sock"))
	go unixsock.Pipe(near, far)
	go func() {
		question, _ := io.ReadAll(server)
		_, _ = io.WriteString(server, "heard "+string(question))
		server.Close()
	}()
	_, _ = io.WriteString(client, "hello")
	_ = client.(*net.UnixConn).CloseWrite()
	if reply, err := io.ReadAll(client); string(reply) != "heard hello" {
		t.Errorf("got %q, %v", reply, err)
	}
}

func TestASymlinkIsNeverFollowed(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target.sock"), filepath.Join(dir, "link.sock")
	listen(t, target)
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	_, err := unixsock.Dial(t.Context(), link)
	if err == nil || !strings.Contains(err.Error(), "link.sock: not a socket") {
		t.Errorf("dialling a symlink: %v", err)
	}
	listen(t, link)
	if info, err := os.Lstat(link); err != nil || info.Mode().Type() != fs.ModeSocket {
		t.Errorf("the symlink was not replaced: %v, %v", info, err)
	}
}

func TestAnAbsentSocketDoesNotExist(t *testing.T) {
	if _, err := unixsock.Dial(t.Context(), filepath.Join(t.TempDir(), "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
