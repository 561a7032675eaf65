package session

import (
	"context"
	"errors"
	"slices"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
)

// An Intent is a command that replaces files, recorded before it touches any. Each has one step
// that decides it: a ref moves, or the record is saved without the intent. If omh is killed before
// that step the next command reverses the rest, and if after, it finishes the bookkeeping.
//
// Reversing is the safe direction. Whatever the user or the agent has done with the half-changed files
// meanwhile, the branch doesn't claim commits whose changes the files lack.
type Intent struct {
	// Verb is sync, merge, undo or redo.
	Verb string `json:"verb"`
	// Staging is the folder of the gitops.Replacement, if the command has one.
	Staging string `json:"staging,omitempty"`
	// From is the ref's commit beforehand, and To its commit afterwards. They are equal if no ref moves.
	From gitops.ObjectID `json:"from"`
	To   gitops.ObjectID `json:"to"`
	// Index is a commit whose tree the index is given. It is empty if the index stays.
	Index gitops.ObjectID `json:"index,omitempty"`

	Sync  *syncResult  `json:"sync,omitempty"`
	Merge *mergeResult `json:"merge,omitempty"`
}

func (s *Session) stagingDir() string { return s.Store.Home.Worktrees(s.Store.ID, ".staging-"+s.ID) }

// carryOut records the intent, and calls do with a context that no interrupt ends. Whatever do
// leaves unfinished is reversed, so do clears the intent as part of its last step.
func (s *Session) carryOut(ctx context.Context, intent Intent, do func(context.Context) error) error {
	defer trace.Step(ctx, intent.Verb)()
	s.Intent = &intent
	if err := s.Save(); err != nil {
		s.Intent = nil
		return err
	}
	if intent.Index != "" {
		if err := s.Store.Repo.SetRefs(ctx, gitops.Refs{s.Ref("intent"): intent.Index}); err != nil {
			s.Intent = nil
			return errors.Join(err, s.Save())
		}
	}
	ctx = context.WithoutCancel(ctx)
	err := do(ctx)
	if err == nil {
		return s.clearStaging(ctx, intent)
	}
	// The record in memory may be ahead of the one that was saved.
	record, readErr := readRecord(s.StatePath(recordFile))
	if readErr != nil {
		return errors.Join(err, readErr)
	}
	s.Record = record
	_, settleErr := s.settle(ctx)
	return errors.Join(err, settleErr)
}

// replaceFiles takes a worktree's files from one tree to another, for the intent under way.
func (s *Session) replaceFiles(ctx context.Context, worktree gitops.Worktree, from, to gitops.ObjectID) error {
	replacement, err := worktree.PrepareReplacement(ctx, s.Intent.Staging, from, to)
	if err != nil {
		return err
	}
	if err := replacement.Apply(ctx); err != nil {
		return err
	}
	return s.keepEdits(ctx, replacement, s.Intent.From)
}

// explainBlocked words a refusal to replace the session's own files.
func (s *Session) explainBlocked(err error) error {
	blocked, ok := errors.AsType[*gitops.BlockedError](err)
	switch {
	case !ok:
		return err
	case blocked.Untracked != nil:
		return notice.Errorf("in %s, %w", s.Name, err).
			Hinting("they are ignored or new; move or remove them in %s", s.Dir())
	}
	return notice.Errorf("files of %s changed while omh was at work, so nothing was replaced: %s",
		s.Name, notice.Some(blocked.Edited, 10)).
		Hinting("run the command again; if you have marked them with git update-index --assume-unchanged, unmark them")
}

// keepEdits saves the files that someone wrote just as they were being replaced.
func (s *Session) keepEdits(ctx context.Context, replacement *gitops.Replacement, parent gitops.ObjectID) error {
	layers, err := replacement.StoreEdits(ctx, s.Store.Repo.Git)
	if err != nil {
		return err
	}
	for _, edits := range layers {
		commit, err := s.keepEntries(ctx, edits, parent, "Edits made while omh replaced the files")
		if err != nil {
			return err
		}
		var names []string
		for _, edit := range edits {
			names = append(names, edit.Path)
		}
		s.notify(notice.New("edits-kept", "edited just as omh replaced them, and saved as %.12s: %s",
			commit, notice.Some(names, 10)).Hinting("git show %.12s", commit))
	}
	return nil
}

// clearStaging deletes what an intent that has ended left behind.
func (s *Session) clearStaging(ctx context.Context, intent Intent) error {
	if intent.Staging != "" {
		replacement, err := gitops.OpenReplacement(intent.Staging)
		if err != nil {
			return err
		}
		if err := replacement.Discard(); err != nil {
			return err
		}
	}
	if intent.Index == "" {
		return nil
	}
	return s.Store.Repo.SetRefs(ctx, gitops.Refs{s.Ref("intent"): ""})
}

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

// settle finishes the intent if its ref has moved, and otherwise reverses it. It can be run again from any point.
func (s *Session) settle(ctx context.Context) (finished bool, err error) {
	if s.Intent == nil {
		return true, nil
	}
	intent := *s.Intent
	worktree, ref, err := s.placeOf(ctx, intent)
	if err != nil {
		return false, err
	}
	now, err := worktree.ReadRef(ctx, ref)
	if err != nil || now == "" {
		now = intent.From // the checkout or the branch has been deleted since
	}
	if now != intent.From && intent.To != intent.From {
		finished, _ = s.Store.Repo.IsAncestor(ctx, intent.To, now)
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
	if intent.Sync != nil {
		// The agent's commits are not imported yet. Putting back a file that they hold would
		// look like the agent's own revert of the base, and a later merge would land it.
		stays = append(stays, s.takenInPod(ctx, intent.Sync.Checkpoint)...)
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
