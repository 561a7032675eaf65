package pod

import (
	"context"
	"runtime"

	"github.com/git-omh/git-omh/internal/file/mirror"
)

// Copies keeps an engine's copies of the host's files. A copy is named by the host's path.
type Copies interface {
	// Site describes the engine. It may have to connect, and to build an image.
	Site(ctx context.Context) (Site, error)
	// Pull brings what the engine's containers have changed in these trees, and Push sends what the host has.
	Pull(ctx context.Context, trees ...mirror.Tree) (mirror.Report, error)
	Push(ctx context.Context, trees ...mirror.Tree) (mirror.Report, error)
	// Move renames the copy of a folder, if there is one, in place of whatever has the new name.
	Move(ctx context.Context, from, to string) error
	// Delete removes the copies of these folders and of all below them. The host's own stay.
	Delete(ctx context.Context, dirs ...string) error
	// List returns the names in the copy of a folder.
	List(ctx context.Context, dir string) ([]string, error)
	// Relay serves a pod's gateway from the host, whenever that is connected.
	Relay(ctx context.Context, relay Relay) error
}

// A Relay is all that one gateway may ask of the host.
type Relay struct {
	Control Socket `json:"control"`
	// Targets are what the host dials for it, as HOST:PORT.
	Targets []string `json:"targets"`
	// Logins maps a route's Login to the folder on the host from which it gets access tokens.
	Logins map[string]string `json:"logins"`
	// Adds keeps what the gateway may ask for already, and adds the Targets.
	Adds bool `json:"-"`
}

// A Site is what the host must know of an engine to prepare a pod for it.
type Site struct {
	// Arch is the processor's architecture, as Go spells it.
	Arch string
	// Cache is the folder that stands for omh's cache in all that differs by engine: images, tools and dependencies.
	Cache string
	// Volume changes if the engine's volume is made anew, or the engine's name leads somewhere else.
	Volume string
	// Nearby says that the engine's disk is this computer's own.
	Nearby bool
}

// SiteOf describes any engine. One that shares the host's files has the host's processor and cache.
func SiteOf(ctx context.Context, engine Engine, hostCache string) (Site, error) {
	if copies := engine.Copies(); copies != nil {
		return copies.Site(ctx)
	}
	return Here(hostCache), nil
}

// Here is the site of the host itself.
func Here(hostCache string) Site { return Site{Arch: runtime.GOARCH, Cache: hostCache, Nearby: true} }
