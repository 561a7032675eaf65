package watcher

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"runtime/debug"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

type watcher struct {
	home    home.Home
	engines pod.Engines
	// followed holds the name of each pod that has a follower, which sends it to left when it ends.
	followed map[string]bool
	left     chan string
}

// Run watches until no pod is left. If another watcher runs, it leaves the work to that one.
func Run(ctx context.Context, h home.Home, engines pod.Engines) error {
	unlock, alone, err := takeOver(ctx, h)
	if !alone {
		return err
	}
	defer unlock()
	w := &watcher{home: h, engines: engines, followed: map[string]bool{}, left: make(chan string)}
	// A launch may have found the socket just before it closed, so there is one more look afterwards.
	for w.scan(ctx); len(w.followed) > 0 && ctx.Err() == nil; w.scan(ctx) {
		if err := w.serve(ctx); err != nil {
			return err
		}
	}
	return nil
}

// takeOver waits for a watcher that is on its way in or out.
func takeOver(ctx context.Context, h home.Home) (unlock func(), alone bool, err error) {
	if err := os.Mkdir(runPath(h, ""), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, false, err
	}
	lock := flock.New(runPath(h, "lock"))
	for ctx.Err() == nil && !wakeRunning(ctx, h) {
		if locked, err := lock.TryLock(); locked || err != nil {
			return func() { _ = lock.Close() }, locked, err
		}
		time.Sleep(50 * time.Millisecond)
	}
	return nil, false, nil
}

// serve looks for new pods whenever a launch connects, until it follows none.
func (w *watcher) serve(ctx context.Context) error {
	listener, err := unixsock.Listen(runPath(w.home, "socket"))
	if err != nil {
		return err
	}
	defer listener.Close()
	woken := make(chan struct{}, 1)
	go relayWakes(listener, woken)
	for len(w.followed) > 0 {
		debug.FreeOSMemory() // the wait may last for hours
		select {
		case <-ctx.Done():
			return nil
		case <-woken:
		case name := <-w.left:
			delete(w.followed, name)
		}
		w.scan(ctx)
	}
	return nil
}

func relayWakes(listener net.Listener, woken chan<- struct{}) {
	unixsock.AcceptEach(listener, func(conn net.Conn) {
		_ = conn.Close()
		select {
		case woken <- struct{}{}:
		default:
		}
	})
}

// mayRun also holds for a pod on an engine that is out of reach, as when the laptop has just woken.
func mayRun(ctx context.Context, s *session.Session) bool {
	if s.IsCopied() {
		return s.Probe(ctx).Pod != pod.Down
	}
	conn, err := s.Supervisor().Dial(ctx)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// scan starts a follower for each pod that answers and has none. Records that can't be read are s ls's to name.
func (w *watcher) scan(ctx context.Context) {
	stores, _ := session.Stores(w.home, w.engines, func(notice.Notice) {})
	for _, store := range stores {
		sessions, _ := store.All()
		for _, s := range sessions {
			if s.Phase != session.Ready || w.followed[s.PodName()] {
				continue
			}
			if !mayRun(ctx, s) {
				continue
			}
			w.followed[s.PodName()] = true
			go func() {
				follow(ctx, s)
				w.left <- s.PodName()
			}()
		}
	}
}
