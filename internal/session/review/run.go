package review

import (
	"fmt"
	"time"

	"github.com/git-omh/git-omh/internal/session"
)

// An Outcome is how a run ended.
type Outcome string

// The outcomes. Succeeded means that the harness said so, whatever the checks find.
const (
	Succeeded   Outcome = "succeeded"
	Errored     Outcome = "failed"
	TimedOut    Outcome = "timed-out"
	OutOfTokens Outcome = "out-of-tokens"
	OutOfBudget Outcome = "out-of-budget"
	Interrupted Outcome = "interrupted"
	NotStarted  Outcome = "not-started"
	// Running and Queued are those of a detached run that has yet to end.
	Running Outcome = "running"
	Queued  Outcome = "queued"
)

// A Run is one headless run of a harness.
type Run struct {
	Outcome Outcome   `json:"outcome"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	// Answer is the end of what the harness printed, and Error says why it failed. Both are redacted.
	Answer string `json:"answer"`
	Error  string `json:"error,omitempty"`
}

func runFile(s *session.Session) string { return s.StatePath("run.json") }

// Save keeps the run with its session.
func (r Run) Save(s *session.Session) error { return save(runFile(s), r) }

// Took spells how long the agent ran.
func (r Run) Took() string { return Span(r.Seconds) }

// Span spells seconds for people.
func Span(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return d.Round(time.Second).String()
}
