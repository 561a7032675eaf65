// Package notice holds what omh has to tell the user, as plain values: notices
// that let a command go on, and errors that stop it.
package notice

import (
	"fmt"
	"strings"
)

// A Notice is something the user should know that does not stop the command.
type Notice struct {
	// Code names the kind of notice for programs. It is stable; Text is not.
	Code string `json:"code"`
	Text string `json:"text"`
	// Detail is a body or a diff, printed indented under Text.
	Detail string `json:"detail,omitempty"`
	// Hint is the command or edit that makes the notice go away.
	Hint string `json:"hint,omitempty"`
}

// New makes a notice of the kind named by code.
func New(code, format string, args ...any) Notice {
	return Notice{Code: code, Text: fmt.Sprintf(format, args...)}
}

// Hinting returns the notice with its way out.
func (n Notice) Hinting(format string, args ...any) Notice {
	n.Hint = fmt.Sprintf(format, args...)
	return n
}

// Showing returns the notice with a body or a diff under it.
func (n Notice) Showing(detail string) Notice {
	n.Detail = detail
	return n
}

// AsError returns the notice as an error, for a command that must fail on it.
func (n Notice) AsError() error {
	return Errorf("%s", strings.TrimRight(n.Text+"\n"+n.Detail, "\n")).Hinting("%s", n.Hint)
}
