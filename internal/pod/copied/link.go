package copied

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/streams"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

const (
	linkIdleTime = 2 * time.Minute
	// greetingTime is how long an engine may take to start a server.
	greetingTime = 30 * time.Second
)

// A link holds the exec streams to an engine, so that a command pays for no connection of its own.
type link struct {
	*Engine
	// busy counts the commands and relays that it serves, and served all that it ever has.
	busy, served atomic.Int64

	mutex   sync.Mutex
	servers map[Place]*server
	// relaying wakes each relay that is waiting to try again, by its file.
	relaying map[string]chan struct{}
}

// A server is `omh guest keeper serve` at one place.
type server struct {
	sync.Mutex
	session streams.Session
	volume  string
}

// ServeLink is the link's process. It ends when it has been idle for a while, or its socket is gone.
func (e *Engine) ServeLink(ctx context.Context, socketName string) error {
	socket := filepath.Join(e.runDir(), filepath.Base(socketName))
	lock := flock.New(socket + ".lock")
	defer lock.Close()
	waiting, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if alone, _ := lock.TryLockContext(waiting, 20*time.Millisecond); !alone {
		return nil // another has the job
	}
	listener, err := unixsock.Listen(socket)
	if err != nil {
		return err
	}
	defer listener.Close()

	l := &link{Engine: e, servers: map[Place]*server{}, relaying: map[string]chan struct{}{}}
	go l.accept(ctx, listener)
	l.startRelays(ctx)
	for used, served := time.Now(), int64(0); time.Since(used) < linkIdleTime; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(2 * time.Second):
		}
		if _, err := os.Lstat(socket); err != nil {
			return nil //nolint:nilerr // nobody can reach it any more
		}
		if l.busy.Load() > 0 || l.served.Load() != served {
			used, served = time.Now(), l.served.Load()
		}
	}
	return nil
}

func (l *link) work(do func()) {
	l.busy.Add(1)
	l.served.Add(1)
	go func() {
		defer l.busy.Add(-1)
		do()
	}()
}

func (l *link) accept(ctx context.Context, listener net.Listener) {
	unixsock.AcceptEach(listener, func(conn net.Conn) {
		l.work(func() { l.answer(ctx, conn) })
	})
}

func (l *link) answer(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	var request linkRequest
	if streams.Receive(conn, &request) != nil {
		return
	}
	if request.Relays {
		l.startRelays(ctx)
		_ = streams.Send(conn, linkReply{}) // a command that has gone needs no reply
		return
	}
	stream, reply := l.open(ctx, request)
	if streams.Send(conn, reply) == nil && stream != nil {
		unixsock.Pipe(conn, stream)
	} else if stream != nil {
		stream.Close()
	}
}

func (l *link) open(ctx context.Context, request linkRequest) (net.Conn, linkReply) {
	l.mutex.Lock()
	s := l.servers[request.Place]
	if s == nil {
		s = &server{}
		l.servers[request.Place] = s
	}
	l.mutex.Unlock()

	s.Lock()
	defer s.Unlock()
	if s.session.Session == nil || s.session.IsClosed() {
		if !request.Checked {
			return nil, linkReply{Unchecked: true}
		}
		if err := l.startServer(ctx, request.Place, s); errors.Is(err, pod.ErrNotFound) {
			return nil, linkReply{Absent: true}
		} else if err != nil {
			return nil, linkReply{Error: err.Error()}
		}
	}
	stream, err := s.session.Open()
	if err != nil {
		return nil, linkReply{Error: err.Error()}
	}
	return stream, linkReply{Volume: s.volume}
}

func (l *link) startServer(ctx context.Context, place Place, s *server) error {
	ctx, cancel := context.WithTimeout(ctx, greetingTime)
	defer cancel()
	binary := paths.Omh
	if place.Keeper != "" {
		binary = BinaryInKeeper
	}
	stream, err := l.Exec(ctx, place, []string{binary, "guest", "keeper", "serve"})
	if err != nil {
		return err
	}

	var greeting streams.Greeting
	stop := context.AfterFunc(ctx, func() { stream.Close() })
	err = streams.Receive(stream, &greeting)
	if place.Keeper == "" {
		greeting.Volume = "" // the agent can answer in its own container
	} else if plain, _ := regexp.MatchString(`^[a-z0-9]{1,32}$`, greeting.Volume); err == nil && !plain {
		err = errors.New("its volume has no name")
	}
	if !stop() || err != nil {
		stream.Close()
		return fmt.Errorf("omh's server there didn't start: %w", errors.Join(err, ctx.Err()))
	}
	s.session, s.volume = streams.New(stream, true), greeting.Volume
	go s.session.Serve(func(net.Conn) {}) // nothing there may open a stream to the host
	return nil
}
