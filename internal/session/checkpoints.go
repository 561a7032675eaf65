package session

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// importCheckpoints adds the trees that the pod stored at the end of each turn to the session's turns.
func (s *Session) importCheckpoints(ctx context.Context) error {
	refs := podRefs(s.PodGit())
	var names []string
	var trees []gitops.ObjectID
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		if name, ok := strings.CutPrefix(ref.String(), paths.CheckpointRefs); ok && name > s.LastCheckpoint {
			names = append(names, name)
			trees = append(trees, refs[ref])
		}
	}
	since := cmp.Or(s.CheckpointsSince, s.HostTip)
	if names == nil {
		s.CheckpointsSince = ""
		return nil
	}
	defer trace.Step(ctx, "import the pod's checkpoints")()
	// Many a turn only reads, and then there is nothing to fetch.
	latest, _ := s.Store.Repo.TreeOf(ctx, s.Turns[len(s.Turns)-1].Commit) // the import meets the same fault
	if !slices.ContainsFunc(trees, func(tree gitops.ObjectID) bool { return tree != latest }) {
		s.LastCheckpoint, s.CheckpointsSince = names[len(names)-1], ""
		return s.Save()
	}
	tip, err := s.Tip(ctx)
	if err != nil {
		return err
	}
	if err := s.fetch(ctx, tip, trees...); err != nil {
		return err
	}
	for i, name := range names {
		if s.Store.Repo.HasTree(ctx, trees[i]) {
			tree, err := s.storable(ctx, trees[i], since, tip)
			if err != nil {
				return err
			}
			nanoseconds, _ := strconv.ParseInt(name, 10, 64)
			turn := Turn{Kind: TurnAgent, Time: time.Unix(0, nanoseconds), Since: since}
			if err := s.addTurnIfChanged(ctx, tree, tip, turn); err != nil {
				return err
			}
		}
		s.LastCheckpoint = name
	}
	s.CheckpointsSince = ""
	return s.Save()
}

// storable makes a checkpoint the tree that the host would have stored of the same files. The pod
// has no filters, so it holds an LFS file's content where the host holds a pointer.
func (s *Session) storable(ctx context.Context, tree, since, tip gitops.ObjectID) (gitops.ObjectID, error) {
	repo := s.Store.Repo
	tree, err := s.sieve(tip).Tree(ctx, tree)
	if err != nil {
		return "", err
	}
	config, err := s.Store.Config(ctx)
	if err != nil || config.Filters() == nil {
		return tree, err
	}
	// What the tip has, now or when the turn began, has been through the filters already.
	sinceThen, err := repo.Differences(ctx, since, tree)
	if err != nil {
		return "", err
	}
	sinceNow, err := repo.Differences(ctx, tip, tree)
	if err != nil {
		return "", err
	}
	filtered, err := s.filtered(ctx, gitops.PathsOf(sinceThen))
	if err != nil || filtered == nil {
		return tree, err
	}
	worktree := repo.Worktree(s.Dir(), s.GitDir, config)
	var cleaned []gitops.Entry
	for _, d := range sinceNow {
		if d.New.IsFile() && slices.Contains(filtered, d.New.Path) {
			entry, err := worktree.Clean(ctx, d.New)
			if err != nil {
				return "", err
			}
			cleaned = append(cleaned, entry)
		}
	}
	if cleaned == nil {
		return tree, nil
	}
	return repo.TreeWith(ctx, tree, cleaned)
}
