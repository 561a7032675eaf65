package review

import (
	"slices"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/session"
)

// A State is what can be said of a check, or of a session's files as they stand.
type State string

// The states. Only a check is Skipped, and only a session is Missing or Stale.
const (
	Passed  State = "passed"
	Failed  State = "failed"
	Skipped State = "skipped"
	Missing State = "missing"
	Stale   State = "stale"
)

// A Verdict is how the checks went on one exact tree.
type Verdict struct {
	Tree   gitops.ObjectID `json:"tree"`
	Time   time.Time       `json:"time"`
	Checks []Checked       `json:"checks"`
}

// Checked is how one check went.
type Checked struct {
	Name    string  `json:"name"`
	Command string  `json:"command"`
	State   State   `json:"state"`
	Seconds float64 `json:"seconds"`
	// Output is the end of a failed check's output, redacted.
	Output string `json:"output,omitempty"`
}

// A Verification is a verdict, held against the files as they stand.
type Verification struct {
	State State `json:"state"`
	// Verdict is nil if the session was never verified.
	Verdict *Verdict `json:"verdict"`
}

// VerdictFile is where the last verdict is kept.
func VerdictFile(s *session.Session) string { return s.StatePath("verdict.json") }

// VerificationOf says whether the session's last verdict vouches for tree.
func VerificationOf(s *session.Session, tree gitops.ObjectID) (Verification, error) {
	verdict, err := load[Verdict](VerdictFile(s))
	return Verification{verdict.on(tree), verdict}, err
}

func (v *Verdict) on(tree gitops.ObjectID) State {
	switch {
	case v == nil:
		return Missing
	case v.Tree != tree:
		return Stale
	case v.has(Failed):
		return Failed
	case v.has(Passed):
		return Passed
	}
	return Missing // checks that were all skipped vouch for nothing
}

func (v *Verdict) has(state State) bool {
	return slices.ContainsFunc(v.Checks, func(c Checked) bool { return c.State == state })
}

// Explain completes a sentence that starts with the session's name.
func (s State) Explain() string {
	switch s {
	case Passed:
		return "passed its checks"
	case Failed:
		return "failed its checks"
	case Stale:
		return "has changed since it was verified"
	}
	return "has not been verified"
}
