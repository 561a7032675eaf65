package podman

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/copied"
)

// Exec starts a command in a running container, and returns its standard input and output.
func (r *Remote) Exec(ctx context.Context, place copied.Place, command []string) (io.ReadWriteCloser, error) {
	name := cmp.Or(place.Keeper, ContainerName(place.Pod, place.Container))
	var made struct{ ID string }
	create := request{doing: "run omh in " + name, method: http.MethodPost, path: "/containers/%s/exec", name: name}
	create.body = struct {
		AttachStdin, AttachStdout, AttachStderr bool
		Cmd                                     []string
	}{true, true, true, command}
	if err := r.call(ctx, create, &made); err != nil {
		if state, _ := r.stateOf(ctx, name); state == pod.Down {
			return nil, pod.ErrNotFound
		}
		return nil, err
	}

	conn, err := r.dial(ctx)
	if err != nil {
		return nil, lost(ctx, create.doing, err)
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	stream, err := attach(conn, made.ID)
	if !stop() || err != nil {
		conn.Close()
		return nil, lost(ctx, create.doing, err)
	}
	return stream, nil
}

// attach starts an exec, after which the connection is no longer HTTP.
func attach(conn net.Conn, id string) (*execStream, error) {
	address := request{path: "/exec/%s/start", name: id}.address()
	start, err := http.NewRequest(http.MethodPost, address, strings.NewReader("{}"))
	if err != nil {
		return nil, err
	}
	start.Header = http.Header{"Content-Type": {"application/json"}, "Connection": {"Upgrade"}, "Upgrade": {"tcp"}}
	if err := start.Write(conn); err != nil {
		return nil, err
	}
	frames := bufio.NewReaderSize(conn, 64<<10)
	reply, err := http.ReadResponse(frames, start) //nolint:bodyclose // the body is the connection
	if err != nil {
		return nil, err
	}
	if reply.StatusCode != http.StatusSwitchingProtocols && reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered %.80q", reply.Status)
	}
	return &execStream{WriteCloser: conn, frames: frames}, nil
}

// An execStream reads standard output from frames like those of a log. What came on standard error explains its end.
type execStream struct {
	io.WriteCloser
	frames    *bufio.Reader
	left      int
	complaint strings.Builder
}

func (s *execStream) Read(buffer []byte) (int, error) {
	for s.left == 0 {
		var header [8]byte
		if _, err := io.ReadFull(s.frames, header[:]); err != nil {
			if s.complaint.Len() > 0 {
				err = fmt.Errorf("%.300q: %w", strings.TrimSpace(s.complaint.String()), err)
			}
			return 0, err
		}
		size := int(binary.BigEndian.Uint32(header[4:]))
		if header[0] == 1 {
			s.left = size
			continue
		}
		s.complaint.Reset()
		if _, err := io.CopyN(&s.complaint, s.frames, int64(size)); err != nil {
			return 0, err
		}
	}
	count, err := s.frames.Read(buffer[:min(len(buffer), s.left)])
	s.left -= count
	return count, err
}
