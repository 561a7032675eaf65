package cleanup

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/internal/pod/toolchain"
	"github.com/git-omh/git-omh/internal/session"
)

// An Item is one thing that a prune removes.
type Item struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// A Pruner clears what has been merged, or can be made again.
type Pruner struct {
	Sessions *session.Store
	DryRun   bool
	// KeptFolders also deletes what removals kept outside git.
	KeptFolders bool
	// Engines names those of the settings, which are pruned as well as this computer's.
	Engines []string
	// Spare is a session to leave, such as the one that the user stands in.
	Spare string

	pruned []Item
	faults error
}

// Prune goes on past a failure, and returns all that it removed.
func (p *Pruner) Prune(ctx context.Context) ([]Item, error) {
	p.pruned = []Item{}
	sessions, err := p.Sessions.List(ctx)
	if err != nil {
		return p.pruned, err
	}
	// This comes first, so that it covers only the sessions that the user knew were removed.
	if p.KeptFolders {
		p.pruneKept(ctx)
	}
	sessions = slices.DeleteFunc(sessions, func(s *session.Session) bool { return p.pruneSession(ctx, s) })
	p.pruneProfiles(sessions)
	if len(sessions) == 0 {
		p.removeFolder("dependency cache", p.Sessions.CachePath())
	}
	for _, name := range append([]string{pod.Local}, p.Engines...) {
		if err := p.pruneEngine(ctx, p.Sessions.Engines.Named(name), len(sessions) == 0); err != nil {
			where := ""
			if name != pod.Local {
				where = " on the engine " + name
			}
			p.Sessions.Notify(notice.New("podman-unavailable", "pods and images are left as they are%s: %v", where, err).
				Hinting("%s", notice.HintOf(err)))
		}
	}
	return p.pruned, p.faults
}

func (p *Pruner) pruneEngine(ctx context.Context, engine pod.Engine, isUnused bool) error {
	if err := engine.Check(ctx); err != nil {
		return err
	}
	site, err := pod.SiteOf(ctx, engine, p.Sessions.Home.Cache)
	if err != nil {
		return err
	}
	p.prunePods(ctx, engine)
	p.pruneImages(ctx, engine, site)
	if copies := engine.Copies(); copies != nil {
		return p.pruneCopies(ctx, copies, site, isUnused)
	}
	return nil
}

// remove reports whether the item is gone, or would be.
func (p *Pruner) remove(kind, name string, do func() error) bool {
	var err error
	if !p.DryRun {
		err = do()
	}
	if err == nil {
		p.pruned = append(p.pruned, Item{kind, name})
	} else if !errors.Is(err, pod.ErrConflict) {
		p.faults = errors.Join(p.faults, err)
	}
	return err == nil
}

func (p *Pruner) removeFolder(kind, dir string) {
	if _, err := os.Stat(dir); err == nil {
		p.remove(kind, p.Sessions.Home.Label(dir), agentdir.Dir(dir).RemoveAll)
	}
}

// pruneSession removes a session that holds nothing of its own and that nobody is using.
func (p *Pruner) pruneSession(ctx context.Context, s *session.Session) bool {
	release, claimed := s.Claim()
	defer release()
	probe := s.Probe(ctx)
	if probe.Refusal != nil {
		p.spare(s, probe.Refusal)
		return false
	}
	if !claimed || probe.Running || probe.Clients > 0 || s.Name == p.Spare {
		return false
	}
	unlock, err := s.Open(ctx)
	if err != nil {
		p.spare(s, err)
		return false
	}
	defer unlock()
	if s.RefuseMidTurn(ctx) != nil || s.RefuseUnsaved(ctx) != nil {
		return false
	}
	return p.remove("session", s.Name, func() error { return removeOpen(ctx, s) })
}

func (p *Pruner) spare(s *session.Session, cause error) {
	p.Sessions.Notify(notice.New("not-pruned", "%s is left as it is: %v", s.Name, cause).
		Hinting("%s", notice.HintOf(cause)))
}

func (p *Pruner) pruneKept(ctx context.Context) {
	removed, err := p.Sessions.Removed()
	p.faults = errors.Join(p.faults, err)
	for _, s := range removed {
		if s.HasKeptFolders() {
			p.remove("kept folders of", s.Name, func() error { return s.DropKeptFolders(ctx) })
		}
	}
}

// grace spares what a launch beside this prune has made, and not yet put to use.
const grace = 10 * time.Minute

func (p *Pruner) pruneProfiles(live []*session.Session) {
	var used []string
	for _, s := range live {
		links, _ := os.ReadDir(s.RunPath())
		for _, link := range links {
			if target, err := os.Readlink(s.RunPath(link.Name())); err == nil {
				used = append(used, filepath.Base(target))
			}
		}
	}
	dir := launch.ProfilesDir(p.Sessions)
	profiles, _ := os.ReadDir(dir)
	for _, profile := range profiles {
		info, err := profile.Info()
		if err == nil && !slices.Contains(used, profile.Name()) && time.Since(info.ModTime()) > grace {
			p.removeFolder("staged profile", filepath.Join(dir, profile.Name()))
		}
	}
}

// prunePods removes this OMH_HOME's pods that have stopped, in every repository.
func (p *Pruner) prunePods(ctx context.Context, engine pod.Engine) {
	pods, err := engine.ListPods(ctx, launch.HomeLabel+"="+p.Sessions.Home.Dir)
	p.faults = errors.Join(p.faults, err)
	for _, listed := range pods {
		ended := slices.ContainsFunc(listed.Containers, func(c pod.ContainerState) bool {
			return c.Name == session.AgentContainer && c.Status == "exited"
		})
		// A pod that has lost its gateway may still have an agent, with work in hand.
		alive := slices.ContainsFunc(listed.Containers, func(c pod.ContainerState) bool {
			return c.Name == session.AgentContainer && (c.Status == "running" || c.Status == "paused")
		})
		if ended || !alive && time.Since(listed.Created) > grace {
			p.remove("pod", listed.Name, func() error { return engine.RemovePod(ctx, listed.Name) })
		}
	}
}

// pruneImages removes the images and tools that no launch has used for a month.
func (p *Pruner) pruneImages(ctx context.Context, engine pod.Engine, site pod.Site) {
	const month = 30 * 24 * time.Hour
	for _, dir := range (toolchain.Store{Cache: site.Cache}).Stale(month) {
		p.remove("tool", filepath.Base(dir), func() error { return toolchain.Remove(dir) })
	}
	for _, stale := range (image.Store{Cache: site.Cache}).Stale(month) {
		p.remove("image", stale.Tag, func() error { return stale.Remove(ctx, engine) })
	}
}
