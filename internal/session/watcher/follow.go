package watcher

import (
	"context"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
)

const (
	// importHeadStart is how long a notification waits for the import, so that it usually finds the branch current.
	importHeadStart = 250 * time.Millisecond
	// pace is the least time between two reactions to one pod, which can report whatever it likes.
	pace = time.Second
)

// A follower reacts to one pod.
type follower struct {
	session *session.Session
	// turns is the count of ended turns whose commits have been imported.
	turns int
	// announced names the last need that the user was told of.
	announced string
	keeping   sync.Mutex
}

// follow returns when the pod has gone.
func follow(ctx context.Context, s *session.Session) {
	f := &follower{session: s, turns: -1}
	announced, _ := os.ReadFile(f.announcedFile())
	f.announced = string(announced)

	began := time.Now()
	latest := make(chan client.Status, 1)
	go func() {
		defer close(latest)
		_ = s.Supervisor().Watch(ctx, func(status client.Status) bool { // however it ends, there is no more to hear
			select {
			case <-latest:
			default:
			}
			latest <- status
			return true
		})
	}()
	var last client.Status
	for last = range latest {
		if f.react(ctx, session.Probe{Pod: pod.Up, Status: last}) {
			debug.FreeOSMemory()
			time.Sleep(pace)
		}
	}
	if last.Attention.MidTurn() {
		f.mourn(ctx)
	}
	if s.IsAway() {
		f.awaitEngine(ctx)
	}
	time.Sleep(time.Until(began.Add(pace))) // a socket that only accepts would be followed again at once
}

// awaitEngine returns when the pod answers again, or is known to be down and its last changes have been pulled.
func (f *follower) awaitEngine(ctx context.Context) {
	for pause := pace; ctx.Err() == nil && f.reread(f.session.Store) != nil; pause = min(2*pause, 30*pace) {
		switch f.session.Probe(ctx).Pod {
		case pod.Up:
			return
		case pod.Down:
			f.importCommits(ctx)
			return
		}
		time.Sleep(pause)
	}
}

// announcedFile lives as long as the pod, so that a second watcher doesn't repeat the first.
func (f *follower) announcedFile() string { return f.session.SocketPath("announced") }

// react reports whether there was anything to do.
func (f *follower) react(ctx context.Context, probe session.Probe) bool {
	reported := probe.Attention
	// Whoever runs a headless agent imports when that exits.
	imports := probe.Interactive && reported.Turns != f.turns && reported.Turns > 0
	announces := reported.News && reported.Since.Format(time.RFC3339Nano) != f.announced
	f.turns = reported.Turns

	imported := make(chan struct{})
	go func() {
		defer close(imported)
		if imports {
			f.importCommits(ctx)
		}
	}()
	if announces {
		select {
		case <-imported:
		case <-time.After(importHeadStart):
		}
		f.announced = reported.Since.Format(time.RFC3339Nano)
		_ = os.WriteFile(f.announcedFile(), []byte(f.announced), 0o600) // without it, the news may come twice
		f.announce(ctx, probe)
	}
	<-imported
	return imports || announces
}

// mourn tells of a pod that has gone in the middle of a turn, unless the user stopped it.
func (f *follower) mourn(ctx context.Context) {
	f.session.PullRecords(ctx)
	down := session.Probe{Pod: pod.Down}
	reported := f.session.Reported(down)
	if !reported.News || reported.Need != wire.Failing {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	probe, err := f.session.Await(ctx, func(session.Probe) bool { return true })
	if err == nil && probe.Pod == pod.Down {
		f.announce(ctx, down)
	}
}

// reread returns the session with its record as it is now, or nil if it has been removed.
func (f *follower) reread(store *session.Store) *session.Session {
	all, _ := store.All()
	at := slices.IndexFunc(all, func(s *session.Session) bool {
		return s.ID == f.session.ID && s.Phase == session.Ready
	})
	if at < 0 {
		return nil
	}
	return all[at]
}

// importCommits keeps for the user what the import leaves out, which no later one would repeat.
// If it fails, the next verb meets the same fault and names it.
func (f *follower) importCommits(ctx context.Context) {
	store, err := f.session.Store.Located(ctx, f.session)
	if err != nil {
		return
	}
	s := f.reread(store)
	if s == nil {
		return
	}
	store.Notify = func(n notice.Notice) {
		if left, found := s.Unimported(); !found || left.Code != n.Code {
			f.keep(n)
		}
	}
	if unlock, err := s.OpenToRead(ctx, time.Minute); err == nil {
		unlock()
	}
}

func (f *follower) keep(n notice.Notice) {
	f.keeping.Lock()
	defer f.keeping.Unlock()
	_ = f.session.KeepNotice(n) // there is nobody to tell
}
