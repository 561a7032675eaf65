package session

import (
	"cmp"
	"context"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Landing is a session's work on its base branch.
type Landing struct {
	// Branch is empty when the work landed on a detached HEAD.
	Branch string `json:"branch"`
	// Before and Commit are the branch before and after. They are equal if it had everything already.
	Before gitops.ObjectID     `json:"before"`
	Commit gitops.ObjectID     `json:"commit"`
	Files  []gitops.FileChange `json:"files"`
}

// MergeOptions say how a session lands.
type MergeOptions struct {
	Squash  bool
	Message string
	// Approve is shown the very files that will land, and returns an error to stop them. It may be nil.
	Approve func(Changes) error
}

// Merge lands the session on its base branch, uncommitted work included. The
// result is made in memory first, so a conflict leaves everything as it was.
func (s *Session) Merge(ctx context.Context, options MergeOptions) (Landing, error) {
	// Two merges at once would each start from the same base, and one would have to fail.
	unlock, err := atomicfile.Lock(ctx, s.Store.lockPath(".merge"))
	if err != nil {
		return Landing{}, err
	}
	defer unlock()
	files, err := s.quietFiles(ctx)
	if err != nil {
		return Landing{}, err
	}
	if err := s.refuseUndecided(); err != nil {
		return Landing{}, err
	}
	if options.Approve != nil {
		changes, err := s.changesOf(ctx, files)
		if err != nil {
			return Landing{}, err
		}
		if err := options.Approve(changes); err != nil {
			return Landing{}, err
		}
	}
	landing, result, err := s.landingPlace(ctx)
	if err != nil {
		return landing, err
	}
	tip, err := s.commitFiles(ctx, files, options.Message)
	if err != nil {
		return landing, err
	}
	if landing.Commit, err = s.mergeCommit(ctx, landing.Before, tip, options); err != nil {
		return landing, err
	}
	// From the landing on, the checkout's own files may be the agent's, so all that reads them comes first.
	if landing.Files, err = s.Store.Repo.ChangesBetween(ctx, landing.Before, landing.Commit); err != nil {
		return landing, err
	}
	if err := s.advance(ctx, files, tip, "commit before a merge"); err != nil {
		return landing, err
	}
	s.NoteSubmoduleEdits(ctx)
	if landing.Commit == landing.Before {
		return landing, nil
	}
	if err := s.describeLanding(ctx, &result, landing, tip); err != nil {
		return landing, err
	}
	return landing, s.land(ctx, landing, result)
}

// mergeCommit returns the commit that the base is to move to from onto. It moves no ref.
//
//	F---S      S lands as it is, if onto is F
//	 \
//	  B---M    otherwise as a merge M of B and S, or with Squash as M with B alone for a parent
//
// If the base has lost F, a merge would bring it back, so the work is always squashed.
func (s *Session) mergeCommit(
	ctx context.Context, onto, tip gitops.ObjectID, options MergeOptions,
) (gitops.ObjectID, error) {
	repo := s.Store.Repo
	fork, err := s.lostFork(ctx, tip, onto)
	if err != nil {
		return "", err
	}
	if landed, err := s.holdsWork(ctx, fork, onto, tip); landed || err != nil || tip == s.BaseCommit {
		return onto, err
	}
	squash := options.Squash
	if fork != "" && !squash {
		squash = true
		s.notify(s.squashedNotice())
	}
	if forward, err := repo.IsAncestor(ctx, onto, tip); err != nil || forward && !squash {
		return tip, err
	}
	merge, err := s.mergeTrees(ctx, fork, onto, tip)
	if err != nil {
		return "", err
	}
	if merge.Conflicts != nil {
		conflicts := notice.Some(merge.Conflicts, 10)
		return "", notice.Errorf("%s conflicts with %s in %s; nothing has changed", s.Name, s.baseName(), conflicts).
			Hinting("git omh s sync %s leaves the conflicts for the agent", s.Name)
	}
	parents, message := []gitops.ObjectID{onto, tip}, "Merge "+s.Branch()
	if squash {
		parents = parents[:1]
		if message, err = s.squashMessage(ctx, cmp.Or(fork, onto), tip); err != nil {
			return "", err
		}
	}
	commit, err := repo.CommitTree(ctx, merge.Tree, cmp.Or(options.Message, message), parents...)
	return commit, explainCommit(err)
}

// mergeTrees merges ours and theirs, from fork if it is set, and otherwise from git's merge base.
func (s *Session) mergeTrees(ctx context.Context, fork, ours, theirs gitops.ObjectID) (gitops.Merge, error) {
	if fork == "" {
		return s.Store.Repo.MergeTree(ctx, ours, theirs)
	}
	return s.Store.Repo.MergeFrom(ctx, fork, ours, theirs)
}

func (s *Session) squashedNotice() notice.Notice {
	return notice.New("squashed",
		"%s no longer has the commit that this work builds on, so the work is carried over as one change", s.baseName())
}
