package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// copyIndex gives the pod the host's index. The pod has none of the user's
// filters, so filtered files are marked unchanged: pointers stay pointers.
func (s *Session) copyIndex(ctx context.Context, config gitops.Config) error {
	worktree := s.Store.Repo.Worktree(s.Dir(), s.GitDir, config)
	filtered, err := worktree.FilteredFiles(ctx, config.Filters()...)
	if err != nil {
		return err
	}
	index := filepath.Join(s.GitDir, "index")
	if filtered != nil {
		git, scratch, discard, err := worktree.ScratchIndex(ctx)
		if err != nil {
			return err
		}
		defer discard()
		if err := git.Paths(filtered).Run(ctx, "update-index", "--assume-unchanged", "-z", "--stdin"); err != nil {
			return err
		}
		if err := s.PodGit().Write(paths.FilteredMark, nil, 0o644); err != nil {
			return err
		}
		index = scratch
	}
	info, err := os.Stat(index)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(index)
	if err != nil {
		return err
	}
	// git compares the index's own time with each file's, to know whose cached state is too fresh to trust.
	return s.PodGit().WriteDated("index", content, 0o644, info.ModTime())
}

// podIndexChanges compares the pod's index with its tip. git reads a copy of it, under the host's configuration.
func (s *Session) podIndexChanges(ctx context.Context) []gitops.Difference {
	const largestIndex = 256 << 20
	content, err := s.PodGit().Read("index", largestIndex)
	if err != nil || s.PodTip == "" {
		return nil
	}
	index := s.StatePath("pod-index")
	defer os.Remove(index)
	if os.WriteFile(index, content, 0o600) != nil {
		return nil
	}
	// The agent may have damaged it, and then it holds nothing to keep.
	differences, _ := s.Store.Repo.Env("GIT_INDEX_FILE="+index).Config("core.fsmonitor=false").StagedSince(ctx, s.PodTip)
	return differences
}

// changedInPod is what the pod's index has for each path where it differs from the pod's last known tip.
func (s *Session) changedInPod(ctx context.Context) map[string]gitops.ObjectID {
	changed := map[string]gitops.ObjectID{}
	for _, d := range s.podIndexChanges(ctx) {
		changed[d.New.Path] = d.New.ID
	}
	return changed
}

// takenInPod lists the paths that the agent has staged, committed or merged since changedInPod gave before.
func (s *Session) takenInPod(ctx context.Context, before map[string]gitops.ObjectID) (paths []string) {
	for path, id := range s.changedInPod(ctx) {
		if earlier, found := before[path]; !found || earlier != id {
			paths = append(paths, path)
		}
	}
	return paths
}

// stagedInPod lists the files and the conflicts that the pod's index has, and its tip lacks.
func (s *Session) stagedInPod(ctx context.Context) []gitops.Difference {
	return slices.DeleteFunc(s.podIndexChanges(ctx), func(d gitops.Difference) bool {
		return !d.Unmerged && (d.New.ID == "" || d.New.IsSubmodule() || s.isCarried(d.New.Path))
	})
}

// keepStagedInPod saves what the agent has staged, and tip doesn't hold, before its index is replaced.
func (s *Session) keepStagedInPod(ctx context.Context, tip gitops.ObjectID) error {
	staged := s.stagedInPod(ctx)
	if len(staged) == 0 {
		return nil
	}
	committed, err := s.Store.Repo.Differences(ctx, s.PodTip, tip)
	if err != nil {
		return err
	}
	held := map[gitops.ObjectID]bool{"": true}
	for _, d := range committed {
		held[d.New.ID] = true
	}
	filtered, err := s.filtered(ctx, gitops.PathsOf(staged))
	if err != nil {
		return err
	}
	var entries []gitops.Entry
	var blobs []gitops.ObjectID
	for _, d := range staged {
		// A filtered file is staged in the clear there, and must not be stored so.
		if !held[d.New.ID] && !slices.Contains(filtered, d.New.Path) {
			entries = append(entries, d.New)
			blobs = append(blobs, d.New.ID)
		}
	}
	if entries == nil {
		return nil
	}
	if err = s.fetch(ctx, tip, blobs...); err == nil {
		_, err = s.keepEntries(ctx, entries, tip, "What was staged in the pod")
	}
	if errors.Is(err, gitops.ErrUnsound) {
		return nil // the index names objects that were never there
	}
	return err
}
