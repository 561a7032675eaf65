package session

import (
	"context"
	"errors"
	"slices"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
)

// finishInterrupted settles the intent of an omh that was killed, and says what became of it.
func (s *Session) finishInterrupted(ctx context.Context) error {
	if s.Intent == nil {
		return nil
	}
	verb := s.Intent.Verb
	finished, err := s.settle(context.WithoutCancel(ctx))
	switch {
	case err != nil:
		return notice.Errorf("%s was interrupted in a %s, which can't be cleaned up: %w", s.Name, verb, err).
			Hinting("mend the cause, and run the command again; git omh s rm --force %s puts the session away", s.Name)
	case finished:
		s.notify(notice.New("repaired", "a %s had been interrupted, and is now finished", verb))
	default:
		s.notify(notice.New("repaired", "a %s had been interrupted, and is now reversed", verb).
			Hinting("git omh s %s %s", verb, s.Name))
	}
	return nil
}

// settle finishes the intent if it got far enough, and otherwise reverses it. It can be run again from any point.
func (s *Session) settle(ctx context.Context) (finished bool, err error) {
	if s.Intent == nil {
		return true, nil
	}
	intent := *s.Intent
	worktree, ref, err := s.placeOf(ctx, intent)
	if err != nil {
		return false, err
	}
	if finished, err = s.decide(ctx, intent, worktree, ref); err != nil {
		return false, err
	}
	replacement, err := gitops.OpenReplacement(intent.Staging)
	if err != nil {
		return false, err
	}
	switch {
	case !finished:
		err = s.reverse(ctx, intent, worktree, replacement)
	case intent.Sync != nil:
		err = s.recordSync(ctx, *intent.Sync)
	case intent.Merge != nil:
		s.recordMerge(*intent.Merge)
	}
	if err != nil {
		return false, err
	}
	if err := s.keepEdits(ctx, replacement, intent.From); err != nil {
		return false, err
	}
	if err := replacement.Discard(); err != nil {
		return false, err
	}
	s.Intent = nil
	if err := s.Save(); err != nil {
		return false, err
	}
	return finished, s.clearStaging(ctx, intent)
}

// decide reports whether an interrupted intent stands. If it doesn't, its ref is left where it was beforehand.
func (s *Session) decide(
	ctx context.Context, intent Intent, worktree gitops.Worktree, ref gitops.RefName,
) (stands bool, err error) {
	if intent.To == intent.From {
		return intent.Sync != nil && s.PodMerging, nil
	}
	now, err := worktree.ReadRef(ctx, ref)
	if err != nil || now == "" || now == intent.From {
		return false, nil //nolint:nilerr // the checkout or the branch has been deleted since
	}
	// git in a pod that was not told takes the new files for edits, and the agent may have reset them.
	untold := intent.Merge == nil && s.PodTip != "" && s.PodTip != intent.To
	if untold && now == intent.To {
		return false, s.Store.Repo.MoveRef(ctx, ref, intent.From, now, "reverse a "+intent.Verb)
	}
	stands, _ = s.Store.Repo.IsAncestor(ctx, intent.To, now)
	return stands, nil
}

// placeOf returns the worktree that an intent changes, and the ref that it moves.
func (s *Session) placeOf(ctx context.Context, intent Intent) (gitops.Worktree, gitops.RefName, error) {
	if intent.Merge == nil {
		worktree, err := s.Worktree(ctx)
		return worktree, s.branchRef(), err
	}
	if intent.Merge.Checkout == "" || !isDir(intent.Merge.Checkout) {
		return gitops.Worktree{Git: s.Store.Repo.Git}, intent.Merge.Ref, nil
	}
	worktree, err := gitops.OpenWorktree(intent.Merge.Checkout, intent.Merge.GitDir).WithoutFilters(ctx)
	return worktree, intent.Merge.Ref, err
}

// reverse puts the files and the index back. A file whose committed version has changed since is left as it is.
func (s *Session) reverse(
	ctx context.Context, intent Intent, worktree gitops.Worktree, replacement *gitops.Replacement,
) error {
	if replacement.Files == nil || !isDir(worktree.Dir) {
		return nil
	}
	head, err := worktree.Resolve(ctx, "HEAD")
	if err != nil || head == "" {
		// git has forgotten the worktree, and its index with it.
		return replacement.Reverse(ctx, func(string) bool { return false })
	}
	committed, err := worktree.Differences(ctx, intent.From, head)
	if err != nil {
		return err
	}
	stays := gitops.PathsOf(committed)
	if intent.Merge == nil {
		// The agent's commits are not imported yet. Putting back a file that they hold would
		// look like the agent's own revert of the base, and a later merge would land it.
		stays = append(stays, s.takenInPod(ctx, intent.StagedInPod)...)
	}
	if err := replacement.Reverse(ctx, func(path string) bool { return slices.Contains(stays, path) }); err != nil {
		return err
	}
	if intent.Index == "" {
		return nil
	}
	gitDir := agentdir.Dir(worktree.GitDir)
	if intent.Sync != nil && mergeHead(gitDir) == intent.Sync.Base {
		if err := errors.Join(gitDir.Remove("MERGE_HEAD"), gitDir.Remove("MERGE_MSG")); err != nil {
			return err
		}
	}
	conflicted := intent.Sync != nil && intent.Sync.Conflicted != nil
	move, err := worktree.PlanIndexMove(ctx, intent.Index, head, conflicted)
	if err != nil {
		return err
	}
	if err := s.keepStaged(ctx, move, head, !conflicted); err != nil {
		return err
	}
	return move.Apply(ctx)
}
