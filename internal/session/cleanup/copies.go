package cleanup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/toolchain"
	"github.com/git-omh/git-omh/internal/session"
)

// pruneCopies deletes the copies whose originals are gone from the host, unless a session still counts on them.
func (p *Pruner) pruneCopies(ctx context.Context, copies pod.Copies, site pod.Site, isUnused bool) error {
	store := p.Sessions
	all, err := store.All()
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(s *session.Session) bool { return !s.HasCopies() })
	if cache := store.CacheAt(site); isUnused && len(all) == 0 && !isGone(cache) {
		p.remove("dependency cache", store.Home.Label(cache), func() error {
			// The host's record of the history goes first, so that it never lists what the engine lacks.
			return errors.Join(agentdir.Dir(cache).RemoveAll(), copies.Delete(ctx, cache))
		})
	}

	for _, parent := range []string{
		store.Home.Worktrees(store.ID), store.StatePath("sessions"), store.Home.Run(store.ID), launch.ProfilesDir(store),
		toolchain.Store{Cache: site.Cache}.Dir(), filepath.Join(store.Home.Cache, "tools"),
		filepath.Join(store.Home.Cache, "scratch"),
	} {
		names, err := copies.List(ctx, parent)
		if err != nil {
			return err
		}
		for _, name := range names {
			dir := filepath.Join(parent, name)
			isHeld := slices.ContainsFunc(all, func(s *session.Session) bool { return s.Dir() == dir || s.RunPath() == dir })
			if name[0] != '.' && !isHeld && isGone(dir) {
				p.remove("copy of", store.Home.Label(dir), func() error { return copies.Delete(ctx, dir) })
			}
		}
	}
	return nil
}

func isGone(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
