package session

import (
	"cmp"
	"context"
	"errors"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
)

// An Intent is a command that replaces files, recorded before it touches any. Each has one step
// that decides it: a merge moves its ref, a sync or a commit tells the pod, and an undo saves the record without
// the intent. If omh is killed before that step the next command reverses the rest, and if after, it finishes.
//
// Reversing is the safe direction. Whatever the user or the agent has done with the half-changed files
// meanwhile, the branch doesn't claim commits whose changes the files lack.
type Intent struct {
	// Verb is sync, merge, undo, redo, or the commit that ends a sync.
	Verb string `json:"verb"`
	// Staging is the folder for the gitops.Replacement. It is beside the session's worktree unless the command names one.
	Staging string `json:"staging"`
	// From is the ref's commit beforehand, and To its commit afterwards. They are equal if no ref moves.
	From gitops.ObjectID `json:"from"`
	To   gitops.ObjectID `json:"to"`
	// Index is a commit whose tree the index is given. It is empty if the index stays.
	Index gitops.ObjectID `json:"index,omitempty"`
	// StagedInPod is how the pod's index differed from its tip beforehand.
	StagedInPod map[string]gitops.ObjectID `json:"staged_in_pod,omitempty"`

	Sync  *syncResult  `json:"sync,omitempty"`
	Merge *mergeResult `json:"merge,omitempty"`
}

func (s *Session) stagingDir() string { return s.Store.Home.Worktrees(s.Store.ID, ".staging-"+s.ID) }

// carryOut records the intent, and calls do with a context that no interrupt ends. Whatever do
// leaves unfinished is reversed, so do clears the intent as part of its last step.
func (s *Session) carryOut(ctx context.Context, intent Intent, do func(context.Context) error) error {
	defer trace.Step(ctx, intent.Verb)()
	intent.Staging = cmp.Or(intent.Staging, s.stagingDir())
	if intent.Merge == nil {
		intent.StagedInPod = s.changedInPod(ctx)
	}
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
	replacement, err := gitops.OpenReplacement(intent.Staging)
	if err != nil {
		return err
	}
	if err := replacement.Discard(); err != nil {
		return err
	}
	if intent.Index == "" {
		return nil
	}
	return s.Store.Repo.SetRefs(ctx, gitops.Refs{s.Ref("intent"): ""})
}
