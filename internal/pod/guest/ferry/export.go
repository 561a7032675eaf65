package ferry

import (
	"context"
	"crypto/subtle"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// An exporter serves this container's sockets to other pods. A caller sends one line:
//
//	hello         is answered with the same word
//	TOKEN         is answered with the name of each socket in that token's folder, as it appears
//	TOKEN NAME    joins the caller to that socket
type exporter struct {
	opened  chan struct{}
	exports []wire.Export
}

func newExporter() *exporter { return &exporter{opened: make(chan struct{})} }

func (e *exporter) open(exports []wire.Export) {
	e.exports = exports
	close(e.opened)
}

func (e *exporter) serve(conn net.Conn) {
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(dialTimeout))
	request, err := readLine(conn)
	if err != nil {
		return
	}
	_ = conn.SetReadDeadline(time.Time{})
	if request == hello {
		fmt.Fprintln(conn, hello)
		return
	}
	<-e.opened
	token, name, named := strings.Cut(request, " ")
	folder, known := e.folderOf(token)
	switch {
	case !known:
	case !named:
		announce(conn, folder)
	case isSocketName(name):
		if server, err := unixsock.Dial(context.Background(), filepath.Join(folder, name)); err == nil {
			unixsock.Pipe(conn, server)
		}
	}
}

func (e *exporter) folderOf(token string) (string, bool) {
	for _, export := range e.exports {
		if subtle.ConstantTimeCompare([]byte(export.Token), []byte(token)) == 1 {
			return export.Folder, true
		}
	}
	return "", false
}

// announce names a folder's sockets until the caller hangs up. They appear as the
// container starts, so it looks often at first and seldom later.
func announce(conn net.Conn, folder string) {
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		_, _ = io.Copy(io.Discard, conn)
	}()
	told := map[string]bool{}
	for start := time.Now(); ; {
		entries, _ := os.ReadDir(folder) // a folder that can't be read has no sockets to offer
		for _, entry := range entries {
			if name := entry.Name(); entry.Type() == fs.ModeSocket && isSocketName(name) && !told[name] {
				told[name] = true
				fmt.Fprintln(conn, name)
			}
		}
		select {
		case <-gone:
			return
		case <-time.After(min(2*time.Millisecond+time.Since(start)/20, 5*time.Second)):
		}
	}
}
