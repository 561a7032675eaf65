package wire

import (
	"time"

	"github.com/git-omh/git-omh/internal/pod/traffic"
)

// The requests about tasks. A supervisor whose Status lacks Tasks doesn't serve them.
const (
	// OpTask starts the request's Task, which goes on when the host has gone.
	OpTask Op = "task"
	// OpFollow names a task by its ID. A Progress frame follows now and at each step, until the task is done.
	OpFollow Op = "follow"
)

// A Task is a headless run that the supervisor sees through by itself: the agent, and then the checks.
type Task struct {
	ID    string  `json:"id"`
	Agent Command `json:"agent,omitzero"`
	// Timeout stops the agent. Zero is never.
	Timeout time.Duration `json:"timeout,omitempty"`
	// Checks run if the agent succeeds. Verifier is the program that runs them, which reads a Checklist.
	Checks   Checklist `json:"checks,omitzero"`
	Verifier Command   `json:"verifier,omitzero"`
	// ReportFile is kept up to date with a TaskReport, for when the pod has gone.
	ReportFile string `json:"report_file,omitempty"`
	// EndsPod stops the pod when the task is done, unless the host is there or someone is using it.
	EndsPod bool `json:"ends_pod,omitempty"`
}

// A Checklist is what the verifier is asked. With no Before, it only answers with the files' tree.
type Checklist struct {
	Checks []Check `json:"checks,omitempty"`
	// Before is the tree that the agent started with, and Changed the files in it that differ from the base.
	Before  string   `json:"before,omitempty"`
	Changed []string `json:"changed,omitempty"`
}

// A Check is a check hook's shell code.
type Check struct {
	Capture string        `json:"capture,omitempty"`
	When    string        `json:"when,omitempty"`
	Body    string        `json:"body"`
	Timeout time.Duration `json:"timeout"`
	// EachFile runs it once for each changed file.
	EachFile bool `json:"each_file,omitempty"`
}

// SkippedWord is what a Check's command prints if the check doesn't apply. A status couldn't tell that from a failure.
const SkippedWord = "skipped"

// Argv is the command that runs the check about a file, or about none. All of its own output goes to standard error.
func (c Check) Argv(file string) []string {
	const script = `export OMH_TOOL_FILE="$1" OMH_CAPTURE; OMH_CAPTURE=$(eval "$2"); ` +
		`(eval "$3") >&2 || { echo ` + SkippedWord + `; exit; }; exec sh -c "$4" >&2`
	return []string{"sh", "-c", script, "check", file, c.Capture, c.When, c.Body}
}

// TaskReportVersion is that of a stored TaskReport.
const TaskReportVersion = 1

// A TaskReport is how a task stands.
type TaskReport struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	// Done says that nothing more will change.
	Done    bool    `json:"done"`
	Seconds float64 `json:"seconds"`
	// Exit is the agent's status, and nil until it has ended. Out and Err are the ends of its output.
	Exit *int   `json:"exit,omitempty"`
	Out  string `json:"out,omitempty"`
	Err  string `json:"err,omitempty"`

	// At most one of these three says why the agent was stopped.
	TimedOut    bool          `json:"timed_out,omitempty"`
	Interrupted bool          `json:"interrupted,omitempty"`
	Limit       *traffic.Stop `json:"limit,omitempty"`
	// Error says why the agent or the checks could not be run.
	Error string `json:"error,omitempty"`
	// Findings is nil until the checks have begun.
	Findings *Findings `json:"findings,omitempty"`
}

// Findings are the verifier's. It prints them as a line before the first check, and again after each.
type Findings struct {
	// Tree holds the files that were checked, as git in the pod sees them.
	Tree string `json:"tree"`
	// Changed lists the files that differ from the base, and Digest is their fingerprint. They
	// let the host recognise the files where a filter gives it another tree. Both are empty if there are too many.
	Changed []string `json:"changed,omitempty"`
	Digest  string   `json:"digest,omitempty"`
	// Checked is in the order of the checklist.
	Checked []Checked `json:"checked,omitempty"`
	// Touched names some of the files that changed while the checks ran.
	Touched []string `json:"touched,omitempty"`
}

// Checked is how one check went. If it neither Applied nor Failed, it was skipped.
type Checked struct {
	Applied bool    `json:"applied,omitempty"`
	Failed  bool    `json:"failed,omitempty"`
	Seconds float64 `json:"seconds"`
	Output  string  `json:"output,omitempty"`
}

// MaxTail is the most that is kept of one output.
const MaxTail = 32 << 10

// A Tail keeps the end of what is written to it, however much that is.
type Tail struct{ held []byte }

func (t *Tail) Write(chunk []byte) (int, error) {
	t.held = append(t.held, chunk...)
	t.held = t.held[max(len(t.held)-MaxTail, 0):]
	return len(chunk), nil
}

func (t *Tail) String() string { return string(t.held) }
