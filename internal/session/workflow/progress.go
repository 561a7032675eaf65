package workflow

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/headless"
	"github.com/git-omh/git-omh/internal/session/review"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

const progressVersion = 1

// Progress is what was asked of a workflow, and how far it has come. It is kept with the session.
type Progress struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	Input   string `json:"input"`
	// Harness is that of the steps which name none. Timeout bounds each step.
	Harness string        `json:"harness,omitempty"`
	Account string        `json:"account,omitempty"`
	Timeout time.Duration `json:"timeout,omitempty"`

	// Done holds the steps that have succeeded.
	Done []Result `json:"done"`
	// Previous is the last prompt's answer, at greater length than its result has it.
	Previous string `json:"previous,omitempty"`
	// Ticket is set while the pod has the next step, which is Pending.
	Ticket  *headless.Ticket `json:"ticket,omitempty"`
	Pending settings.Step    `json:"pending,omitzero"`
}

// A Result is how one step went.
type Result struct {
	// Number counts from 1.
	Number int `json:"step"`
	settings.Step
	review.Run
	// Earlier says that the step had succeeded before the workflow was resumed.
	Earlier bool `json:"earlier,omitempty"`
}

func progressFile(s *session.Session) string { return s.StatePath("workflow.json") }

// ProgressOf reads what a session has of its workflow.
func ProgressOf(s *session.Session) (Progress, error) {
	var progress Progress
	content, err := os.ReadFile(progressFile(s))
	if errors.Is(err, fs.ErrNotExist) {
		return progress, notice.Usagef("no workflow has run in %s", s.Name).Hinting("git omh workflow run NAME starts one")
	} else if err != nil {
		return progress, err
	}
	err = json.Unmarshal(content, &progress)
	if progress.Version > progressVersion {
		return progress, notice.Errorf("a newer omh wrote this, in version %d", progress.Version).
			At(progressFile(s), 0).Hinting("upgrade git omh")
	}
	if err != nil {
		return progress, notice.Errorf("the file is damaged: %w", err).At(progressFile(s), 0).
			Hinting("start the workflow again; the session's work is not in this file")
	}
	return progress, nil
}

func (p Progress) save(s *session.Session) error {
	p.Version = progressVersion
	return atomicfile.WriteJSON(progressFile(s), p, 0o600)
}

// Hold keeps a second omh from running the session's workflow, until release or the end of the process.
func Hold(s *session.Session) (release func(), err error) {
	lock := flock.New(s.StatePath("workflow.lock"))
	free, err := lock.TryLock()
	if err == nil && !free {
		err = notice.Errorf("another omh is running the workflow of %s", s.Name).Hinting("wait for it, or interrupt it")
	}
	return func() { _ = lock.Close() }, err
}
