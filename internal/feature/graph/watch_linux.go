package graph

import (
	"errors"

	"golang.org/x/sys/unix"
)

// A watcher tells a query that nothing has changed, which spares it a scan. The
// kernel queues an event before the write that caused it returns, so reading
// the queue at the time of the query misses nothing.
type watcher struct {
	fd int
	// blind is set once a folder couldn't be watched.
	blind bool
}

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	return &watcher{fd: fd, blind: err != nil}
}

func (w *watcher) add(dir string) {
	const events = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE
	if _, err := unix.InotifyAddWatch(w.fd, dir, events); err != nil && !errors.Is(err, unix.ENOENT) {
		w.blind = true
	}
}

// quiet reports whether nothing has happened since it was last called.
func (w *watcher) quiet() bool {
	var events [4096]byte
	for quiet := !w.blind; ; quiet = false {
		if n, _ := unix.Read(w.fd, events[:]); n <= 0 {
			return quiet
		}
	}
}

func (w *watcher) close() {
	unix.Close(w.fd)
	w.fd, w.blind = -1, true
}
