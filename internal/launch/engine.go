package launch

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/git-omh/git-omh/internal/pod"
)

// A placement is the engine that a launch is for.
type placement struct {
	name string
	site pod.Site
}

// NewSessionEngine names where a new session runs. One that exists stays on its own engine.
func (l *Launcher) NewSessionEngine() string { return cmp.Or(l.Engine, l.Settings.Engine) }

// placeOn settles the engine, unless that has been done. Until then, as in a dry run, the launch is planned for the host.
func (l *Launcher) placeOn(ctx context.Context, name string) error {
	if l.placed != nil {
		return nil
	}
	site, err := pod.SiteOf(ctx, l.Sessions.Engines.Named(name), l.Home.Cache)
	if err != nil {
		return err
	}
	l.placed, l.Adapter = &placement{name, site}, l.Adapter.On(site.Arch)
	return nil
}

func (l *Launcher) engineName() string {
	if l.placed == nil {
		return pod.Local
	}
	return l.placed.name
}

func (l *Launcher) engine() pod.Engine { return l.Sessions.Engines.Named(l.engineName()) }

func (l *Launcher) site() pod.Site {
	if l.placed == nil {
		return pod.Here(l.Home.Cache)
	}
	return l.placed.site
}

// cachePath is a path among the repository's caches on the engine.
func (l *Launcher) cachePath(elem ...string) string {
	return filepath.Join(append([]string{l.Sessions.CacheAt(l.site())}, elem...)...)
}
