package launch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/feature/graph/astgrep"
	"github.com/git-omh/git-omh/internal/feature/graph/indexer"
	"github.com/git-omh/git-omh/internal/feature/memory"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/pin"
)

// Where the pod has the memory's parts.
const (
	notesInPod    = "/omh/memory"
	teamInPod     = "/opt/omh/team-notes"
	noteKeysInPod = paths.Profile + "/memory.toml"
)

// featurePackages are the tools that omh's features need in the pod.
func (l *Launcher) featurePackages() []pin.Package {
	// An architecture with no parser has no harness either, and that is what gets reported.
	if parser, err := astgrep.Package(l.site().Arch); err == nil && l.Profile.Has("codegraph") {
		return []pin.Package{parser}
	}
	return nil
}

// featureFiles are staged with the profile. Like settings, they come from the checkout and not from the agent's copy.
func featureFiles(profile *compose.Profile) []adapters.File {
	if !profile.Has("memory") || profile.NoteKeys == "" {
		return nil
	}
	return []adapters.File{{Path: noteKeysInPod, Content: profile.NoteKeys}}
}

// featureMounts are the folders that omh's features need in the pod. It adds their variables to env.
func (p podSpec) featureMounts(env map[string]string) []pod.Mount {
	var mounts []pod.Mount
	for _, parser := range p.featurePackages() {
		host := indexer.OfSession(p.session)
		pod.AddEnv(env, indexer.InPod().Env())
		mounts = append(mounts,
			readOnly(p.installer().Dir(parser), indexer.ParserInPod),
			readOnly(host.Shared, indexer.SharedInPod),
			pod.Mount{Source: host.Overlay, Target: indexer.OverlayInPod, Omit: indexer.KeptInPod()})
	}
	if p.Profile.Has("memory") {
		options := memory.Options{Dir: notesInPod, Project: paths.Work, Config: noteKeysInPod, Session: p.session.Name}
		mounts = append(mounts, pod.Mount{Source: p.Notes().Dir, Target: notesInPod, Mirror: true})
		if team, found := p.teamNotes(); found {
			mounts, options.Team = append(mounts, team), team.Target
		}
		pod.AddEnv(env, options.Environ())
	}
	return mounts
}

// teamNotes lends the checkout's folder, so that a promoted note is known before it is
// committed. A clone could link it to any folder of the user's, so it must lie inside.
func (p podSpec) teamNotes() (mount pod.Mount, found bool) {
	root, err := os.OpenRoot(p.Repo.Root)
	if err != nil {
		return mount, false
	}
	defer root.Close()
	for _, dir := range []string{compose.RepoDir, compose.TeamNotesDir} {
		info, err := root.Lstat(dir)
		if err != nil || !info.IsDir() {
			return mount, false
		}
		// git remakes the folder between branches. With the inode in the mount, an idle pod is then remade too.
		mount = readOnly(filepath.Join(p.Repo.Root, dir),
			fmt.Sprintf("%s/%d", teamInPod, info.Sys().(*syscall.Stat_t).Ino))
	}
	return mount, true
}

// prepareFeatures begins what omh's features need before an agent starts, so that it overlaps the pod's start.
func (p podSpec) prepareFeatures(ctx context.Context) (wait func()) {
	if !p.Profile.Has("codegraph") {
		return func() {}
	}
	return indexer.FollowBase(ctx, p.session, p.User.Notify)
}

// startFeatures begins whatever omh's features do beside a running pod, and doesn't wait for it.
func (p podSpec) startFeatures() {
	if p.Profile.Has("codegraph") {
		indexer.Spawn(p.Sessions, p.Head.Commit, p.User.Notify)
	}
}
