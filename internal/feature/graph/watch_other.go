//go:build !linux

package graph

// Without inotify a watcher vouches for nothing, so every query scans.
type watcher struct{}

func newWatcher() *watcher   { return &watcher{} }
func (*watcher) add(string)  {}
func (*watcher) quiet() bool { return false }
func (*watcher) close()      {}
