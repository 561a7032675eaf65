package editor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/session"
)

const (
	// maxCommand is below the size of one argument, which is how the guard gets it.
	maxCommand = 100 << 10
	// maxOutput is more than a model can read. It bounds what a runaway command costs the host.
	maxOutput = 1 << 20

	defaultSeconds, maxSeconds = 600, 3600
)

type runInput struct {
	Command string `json:"command" jsonschema:"a bash command"`
	Seconds int    `json:"timeout,omitempty" jsonschema:"in seconds; 600 by default"`
}

func runTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "run",
		Description: "Run a command in the session's sandbox, where the project is /work and each call starts. " +
			"The long output of a test or build that succeeds is shortened, and a failure comes back whole.",
	}
}

func (in runInput) validate() error {
	switch {
	case strings.TrimSpace(in.Command) == "" || strings.ContainsRune(in.Command, 0):
		return notice.Errorf("the command is empty, or holds a NUL character")
	case len(in.Command) > maxCommand:
		return notice.Errorf("a command has at most 100 KiB").Hinting("write it to a file, and run that")
	case in.Seconds < 0 || in.Seconds > maxSeconds:
		return notice.Errorf("the timeout is in seconds, and at most %d", maxSeconds)
	}
	return nil
}

func (s *Server) run(ctx context.Context, input runInput) (answer, error) {
	if err := input.validate(); err != nil {
		return answer{}, err
	}
	in, w, err := s.up(ctx, true)
	if err != nil {
		return answer{}, err
	}
	handlers := ownHandlers(w.Profile.Hooks)
	before, err := fire(ctx, in, handlers, hooks.BeforeTool, call{Command: input.Command})
	if err != nil {
		return answer{}, fmt.Errorf("the command was not run: %w", err)
	}
	if at := slices.IndexFunc(before, func(r reply) bool { return r.Refuse != "" }); at >= 0 {
		return answer{before[at].Refuse, true}, nil
	}

	output, failure, err := s.execute(ctx, in, input)
	if err != nil {
		return answer{}, err
	}
	moment := hooks.AfterTool
	if failure != "" {
		moment = hooks.ToolFailed
	}
	after, err := fire(ctx, in, handlers, moment, call{input.Command, output})
	notes := []string{failure, s.whereabouts(in)}
	// The command has run, so its output counts whatever went wrong since.
	if err = errors.Join(err, launch.Collect(ctx, in)); err != nil {
		notes = append(notes, "omh: "+err.Error())
	}
	for _, r := range slices.Concat(before, after) {
		output, notes = cmp.Or(r.Replace, output), append(notes, r.Inject)
	}
	return answer{withNotes(output, notes), failure != ""}, nil
}

// execute runs the command, and says how it failed if it did.
func (s *Server) execute(ctx context.Context, in *session.Session, input runInput) (output, failure string, err error) {
	seconds := cmp.Or(input.Seconds, defaultSeconds)
	limited, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
	defer cancel()
	printed := &capture{limit: maxOutput}
	// One pipe keeps the order of the two streams.
	command := launch.Command(in, "", false, "/bin/sh", "-c", `exec bash -c "$1" 2>&1`, "sh", input.Command)
	exit, err := in.Supervisor().Run(limited, command, client.Streams{Out: printed})
	switch {
	case err != nil && ctx.Err() == nil && limited.Err() != nil:
		return printed.String(), fmt.Sprintf("It was stopped after %s.", notice.Count(seconds, "second")), nil
	case err != nil:
		return "", "", launch.ExplainLostPod(in, err)
	case exit != 0:
		failure = fmt.Sprintf("Exit status %d.", exit)
	}
	return printed.String(), failure, nil
}

// whereabouts warns an agent whose edits the pod doesn't see, since it would believe tests of other files.
func (s *Server) whereabouts(in *session.Session) string {
	if s.place.Inside == in.Name {
		return ""
	}
	return fmt.Sprintf("%s is the session %s, at %s, and not the folder that you have open. "+
		"Edit the files there; the user opens it with git omh s open %[2]s.", paths.Work, in.Name, in.Dir())
}

func withNotes(output string, notes []string) string {
	parts := slices.DeleteFunc(append([]string{strings.TrimRight(output, "\n")}, notes...),
		func(part string) bool { return part == "" })
	return cmp.Or(strings.Join(parts, "\n\n"), "It succeeded, and printed nothing.")
}
