package session

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A conflict's last marker. A sync's own is labelled with a whole commit id, which no ordinary text is.
const (
	anyMarker  = "^>{7} "
	syncMarker = "^>{7} [0-9a-f]{40}"
)

// marked lists those of the paths that hold the marker in tree.
func (s *Session) marked(ctx context.Context, tree gitops.ObjectID, marker string, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	search := []string{"--literal-pathspecs", "grep", "-lzIE", "--full-name", marker, tree.String(), "--"}
	marked, err := s.Store.Repo.Fields(ctx, append(search, paths...)...)
	if gitops.SaidNo(err) {
		return nil, nil
	}
	for i, file := range marked {
		marked[i] = strings.TrimPrefix(file, tree.String()+":")
	}
	return marked, err
}

// refuseConflictMarkers looks in the files of the last sync's conflicts, and in those that git in the pod has unmerged.
func (s *Session) refuseConflictMarkers(ctx context.Context, files Files) error {
	marked, err := s.marked(ctx, files.Tree, syncMarker, s.Conflicted)
	if err == nil && marked == nil && files.Dirty {
		var unmerged []string
		for _, d := range s.stagedInPod(ctx) {
			if d.Unmerged {
				unmerged = append(unmerged, d.New.Path)
			}
		}
		marked, err = s.marked(ctx, files.Tree, anyMarker, unmerged)
	}
	if err != nil || marked == nil {
		return err
	}
	return notice.Errorf("%s still has conflict markers in %s", s.Name, notice.Some(marked, 10)).
		Hinting("ask the agent to resolve them: git omh %s -s %s", cmp.Or(s.Launch.Harness, "claude"), s.Name)
}

// refuseUndecided covers binary and deleted files, where only a commit shows that someone has chosen.
func (s *Session) refuseUndecided() error {
	if len(s.Undecided) == 0 {
		return nil
	}
	return notice.Errorf("%s has a conflict in %s that nobody has decided", s.Name, notice.Some(s.Undecided, 10)).
		Hinting("have the agent resolve and commit it, or keep the files as they stand with git omh s commit %s", s.Name)
}

// noteMerge writes the files by which git knows that a merge of baseTip is under way.
func (s *Session) noteMerge(baseTip gitops.ObjectID) error {
	return errors.Join(
		atomicfile.Write(filepath.Join(s.GitDir, "MERGE_MSG"), []byte(s.syncMessage()+"\n"), 0o644),
		atomicfile.Write(filepath.Join(s.GitDir, "MERGE_HEAD"), []byte(baseTip+"\n"), 0o644))
}

// dropSyncConflict takes a sync's conflict out of the index on both sides, and leaves the files as they are.
func (s *Session) dropSyncConflict(ctx context.Context, worktree gitops.Worktree, tip gitops.ObjectID) error {
	if !s.syncUnresolved() {
		return s.Save()
	}
	if err := s.moveIndex(ctx, worktree, tip, tip); err != nil {
		return err
	}
	if err := s.endSyncMerge(); err != nil {
		return err
	}
	return s.publish(ctx, tip)
}

// followSyncConflict notices when a sync's conflict has been ended without an import: by
// the agent's `git merge --abort`, by the user's own git, or by an omh that was then killed.
func (s *Session) followSyncConflict(ctx context.Context) error {
	if !s.syncUnresolved() || s.userOperation() != "" {
		return nil
	}
	tip, err := s.Tip(ctx)
	if err != nil {
		return err
	}
	if merging := s.merging(); merging != "" {
		done, err := s.Store.Repo.IsAncestor(ctx, merging, tip)
		switch {
		case err != nil:
			return err
		case done:
			return errors.Join(s.endSyncMerge(), s.Save())
		case s.PodTip == "" || s.podMergeHead() != "" || s.unimported != nil:
			return nil
		case s.Unresolved && !s.PodMerging: // the sync couldn't tell the pod
			return s.publish(ctx, tip)
		}
		worktree, err := s.Worktree(ctx)
		if err != nil {
			return err
		}
		if err := s.moveIndex(ctx, worktree, tip, tip); err != nil {
			return err
		}
		return errors.Join(s.endSyncMerge(), s.Save())
	}
	if s.hasSynced(s.podMergeHead()) && s.unimported == nil {
		// Left there, the pod's next commit would be a merge with none of the base's changes.
		s.Unresolved = false
		return s.publish(ctx, tip)
	}
	if tip != s.HostTip {
		s.Unresolved, s.Undecided = false, nil
		return s.Save()
	}
	return nil
}
