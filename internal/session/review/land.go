package review

import (
	"cmp"
	"context"
	"errors"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

// LandOptions say how a session is landed.
type LandOptions struct {
	Squash  bool
	Message string
	// RequireVerified refuses files that the session's checks have not passed.
	RequireVerified bool
	// Reviewed refuses any files but those of this tree, if it is set.
	Reviewed gitops.ObjectID
}

// ErrNotNoted is the cause when a session has landed, but its commits have no note.
var ErrNotNoted = errors.New("without its note in " + NotesRef)

// Land merges a session that is open, says what is known of its checks, and notes how the commits were made.
func Land(ctx context.Context, s *session.Session, options LandOptions) (session.Landing, error) {
	var verified State
	approve := func(changes session.Changes) (err error) {
		if options.Reviewed != "" && options.Reviewed != changes.Tree {
			return notice.Errorf("%s has changed since you reviewed it, so nothing was merged", s.Name).
				Hinting("read what is new, and merge again")
		}
		for _, hazard := range changes.Hazards {
			s.Store.Notify(hazard)
		}
		verified, err = checkVerified(s, changes, options.RequireVerified)
		return err
	}
	landing, err := s.Merge(ctx,
		session.MergeOptions{Squash: options.Squash, Message: options.Message, Approve: approve})
	if err != nil || landing.Commit == landing.Before {
		return landing, err
	}
	s.NoteHooksOff(ctx, "pre-commit", "pre-merge-commit", "commit-msg", "post-merge")
	if err := Note(ctx, s, landing, verified); err != nil {
		return landing, notice.Errorf("%s has landed, but %w: %w", s.Name, ErrNotNoted, err).
			Hinting("the merge is complete; git omh s report %s has the same facts", s.Name)
	}
	return landing, nil
}

// checkVerified returns the state of the checks for these changes. Unless they
// passed, it refuses if that is required, and otherwise warns.
func checkVerified(s *session.Session, changes session.Changes, required bool) (State, error) {
	verification, err := VerificationOf(s, changes.Tree)
	state := verification.State
	failing := s.FailingChecks()
	switch {
	case err != nil || len(changes.Files) == 0:
		return state, err
	case state != Passed && required:
		return state, notice.Errorf("%s %s, so nothing was merged", s.Name, state.Explain()).
			Hinting("git omh s verify %s", s.Name)
	case state != Passed && failing != nil:
		s.Store.Notify(notice.New("check-failing", "%s failed a check at the end of its last turn: %s",
			s.Name, notice.EscapeLine(notice.Some(failing, 5))).Hinting("s merge --require-verified refuses such work"))
	case verification.Verdict == nil:
		s.Store.Notify(notice.New("unverified", "%s %s", s.Name, state.Explain()))
	case state != Passed:
		s.Store.Notify(notice.New("unverified", "%s %s", s.Name, state.Explain()).
			Hinting("git omh s verify runs a session's checks, and s merge --require-verified insists on them"))
	case changes.Behind > 0:
		behind, base := notice.Count(changes.Behind, "commit"), cmp.Or(s.BaseBranch, "HEAD")
		s.Store.Notify(
			notice.New("verified-behind", "%s passed its checks without the last %s of %s", s.Name, behind, base).
				Hinting("git omh s sync before s verify checks the two together"),
		)
	}
	return state, nil
}
