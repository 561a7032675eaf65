package ferry

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// maxSockets bounds what one peer can make this container listen on.
const maxSockets = 16

// importFolder serves a stand-in for each socket that the far end names. It closes them all when that end
// goes, because programs take a socket that refuses them for a container that has ended.
func importFolder(imported wire.Import, far string) error {
	if err := os.MkdirAll(imported.Folder, 0o700); err != nil {
		return err
	}
	names, err := call(far, imported.Token)
	if err != nil {
		return err
	}
	defer names.Close()
	for range maxSockets {
		name, err := readLine(names)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if !isSocketName(name) {
			return fmt.Errorf("%q is not the name of a socket", name)
		}
		listener, err := unixsock.Listen(filepath.Join(imported.Folder, name))
		if err != nil {
			return err
		}
		defer listener.Close()
		go unixsock.Serve(listener, func(client net.Conn) { cross(client, far, imported.Token+" "+name) })
	}
	return fmt.Errorf("it has %d sockets, which is too many", maxSockets)
}

func cross(client net.Conn, far, request string) {
	defer client.Close()
	server, err := call(far, request)
	if err != nil {
		time.Sleep(100 * time.Millisecond) // some clients dial again as soon as they are dropped
		return
	}
	unixsock.Pipe(client, server)
}

func call(far, request string) (net.Conn, error) {
	conn, err := net.DialTimeout("tcp", far, dialTimeout)
	if err != nil {
		return nil, err
	}
	if _, err := fmt.Fprintln(conn, request); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}
