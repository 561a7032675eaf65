package review

import (
	"context"
	"fmt"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/session"
)

// NotesRef holds a note for each commit that a session landed.
const NotesRef = "refs/notes/omh-runs"

// notedCommits caps the notes of one landing, each of which takes several runs of git.
const notedCommits = 100

// Note says on the landed commits how they were made. It holds no text of the agent's, so it is safe to push.
func Note(ctx context.Context, s *session.Session, landing session.Landing, verified State) error {
	repo := s.Store.Repo
	commits, err := repo.Lines(ctx, "rev-list", fmt.Sprint("--max-count=", notedCommits),
		gitops.Range(landing.Before, landing.Commit))
	if err != nil {
		return err
	}
	note := fmt.Sprintf(
		"omh-run: %d\nsession: %s\nharness: %s\nharness-version: %s\nrules-sha256: %s\nhooks-sha256: %s\nverified: %s\n",
		Version,
		s.Name,
		s.Launch.Harness,
		s.Launch.HarnessVersion,
		s.Launch.RulesHash,
		s.Launch.HooksHash,
		verified,
	)
	for _, commit := range commits {
		err := repo.UpdateNote(
			ctx,
			NotesRef,
			gitops.ObjectID(commit),
			"Note the landing of "+s.Name,
			func(old []byte) ([]byte, error) {
				if strings.Contains(string(old), note) {
					return old, nil
				}
				return []byte(strings.TrimPrefix(string(old)+"\n"+note, "\n")), nil
			},
		)
		if err != nil {
			return err
		}
	}
	return nil
}
