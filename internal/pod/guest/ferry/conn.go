package ferry

import (
	"errors"
	"io"
	"net"
	"strconv"
	"strings"
	"time"
)

const (
	hello       = "hello"
	dialTimeout = 15 * time.Second
	maxLine     = 256
)

func address(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

// readLine reads a byte at a time, because what is carried follows right behind the line.
func readLine(from io.Reader) (string, error) {
	var line []byte
	for next := make([]byte, 1); len(line) < maxLine; line = append(line, next[0]) {
		if _, err := io.ReadFull(from, next); err != nil {
			return "", err
		}
		if next[0] == '\n' {
			return string(line), nil
		}
	}
	return "", errors.New("the line is too long")
}

// isSocketName reports whether a name from the other end stays within its folder.
func isSocketName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.ContainsAny(name, "/\n\x00")
}
