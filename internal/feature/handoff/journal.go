// Package handoff tells an agent that has lost its context where the work stands.
//
// Hooks run on every tool call, so they record with the shell's own printf and start
// no process. A record is four fields, each ended by a NUL:
//
//	omh-handoff-1  task     PROMPT   (empty)
//	omh-handoff-1  command  COMMAND  (empty)    a command that succeeded
//	omh-handoff-1  error    COMMAND  OUTPUT     a command that failed
//	omh-handoff-1  file     PATH     (empty)
//
// Each restore folds the journal into a summary of bounded size and deletes it, so
// the journal holds no more than one context's worth of calls.
package handoff

import (
	"fmt"
	"iter"
	"strings"
)

// DirVariable names the session's own folder for the journal. The folder must exist.
const DirVariable = "OMH_HANDOFF_DIR"

const (
	journalName = "journal"
	// recordTag carries the version, and lets a reader find its place after a torn record.
	recordTag = "omh-handoff-1"
	// maxField is far more than the block shows, so that a secret near the start is
	// still whole when it is redacted.
	maxField = 4_000
)

// A Kind is what a record is about.
type Kind string

// The kinds of record.
const (
	Task    Kind = "task"
	Command Kind = "command"
	Error   Kind = "error"
	File    Kind = "file"
)

// Shell returns a POSIX command that appends one record. value and detail name the
// shell variables that hold them, and detail is "" for all kinds but Error. The
// command prints nothing and succeeds, even when it can't record.
func Shell(kind Kind, value, detail string) string {
	word := func(variable string) string {
		if variable == "" {
			return "''"
		}
		return `"${` + variable + `-}"`
	}
	return fmt.Sprintf(
		`{ [ -z "${%[1]s-}" ] || printf '%%s\000%%s\000%%.%[2]ds\000%%.%[2]ds\000' %[3]s %[4]s %[5]s %[6]s >>"$%[1]s/%[7]s" || :; } 2>/dev/null`,
		DirVariable,
		maxField,
		recordTag,
		kind,
		word(value),
		word(detail),
		journalName,
	)
}

type record struct {
	kind          Kind
	value, detail string
}

// records yields the whole records of a journal, and passes over torn ones.
func records(journal string) iter.Seq[record] {
	return func(yield func(record) bool) {
		for text := range strings.SplitSeq(journal, recordTag+"\x00") {
			fields := strings.SplitN(text, "\x00", 4)
			if len(fields) == 4 &&
				!yield(record{Kind(fields[0]), clip(fields[1], maxField), clip(fields[2], maxField)}) {
				return
			}
		}
	}
}
