package session

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// noteConflicts records the files of tree that a sync has left in conflict.
func (s *Session) noteConflicts(ctx context.Context, tree gitops.ObjectID, conflicts []string) error {
	s.Conflicted = conflicts
	marked, err := s.marked(ctx, tree)
	s.Undecided = slices.DeleteFunc(slices.Clone(conflicts), func(file string) bool { return slices.Contains(marked, file) })
	return err
}

// marked lists the conflicted files that still have a sync's markers, which are labelled with whole commit ids.
func (s *Session) marked(ctx context.Context, tree gitops.ObjectID) ([]string, error) {
	if len(s.Conflicted) == 0 {
		return nil, nil
	}
	marked, err := s.Store.Repo.Fields(ctx, append([]string{"--literal-pathspecs", "grep", "-lzIE", "--full-name", "^>{7} [0-9a-f]{40}", tree.String(), "--"}, s.Conflicted...)...)
	if gitops.SaidNo(err) {
		return nil, nil
	}
	for i, file := range marked {
		marked[i] = strings.TrimPrefix(file, tree.String()+":")
	}
	return marked, err
}

func (s *Session) refuseConflictMarkers(ctx context.Context, files Files) error {
	marked, err := s.marked(ctx, files.Tree)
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

// leaveMerge puts the index and the git directory as `git merge` leaves them on a conflict.
func (s *Session) leaveMerge(ctx context.Context, worktree gitops.Worktree, merge gitops.Merge, baseTip gitops.ObjectID) error {
	if err := worktree.Run(ctx, "read-tree", "--reset", merge.Tree.String()); err != nil {
		return err
	}
	var entries strings.Builder
	for _, path := range merge.Conflicts {
		entries.WriteString("0 " + strings.Repeat("0", len(baseTip)) + "\t" + path + "\x00")
	}
	for _, stage := range merge.Stages {
		entries.WriteString(stage + "\x00")
	}
	if err := worktree.Input(entries.String()).Run(ctx, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return errors.Join(
		atomicfile.Write(filepath.Join(s.GitDir, "MERGE_MSG"), []byte(s.syncMessage()+"\n"), 0o644),
		atomicfile.Write(filepath.Join(s.GitDir, "MERGE_HEAD"), []byte(baseTip+"\n"), 0o644))
}
