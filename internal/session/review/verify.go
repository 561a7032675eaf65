package review

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
)

// commandTimeout bounds a command that is given in place of a hook, and so has no timeout of its own.
const commandTimeout = time.Hour

// Checks picks the check hooks out of a profile's, and adds command unless it is empty.
func Checks(all []hooks.Hook, command string) []hooks.Hook {
	checks := slices.DeleteFunc(slices.Clone(all), func(h hooks.Hook) bool { return h.Action != hooks.Check })
	if command != "" {
		checks = append(checks,
			hooks.Hook{Name: "command", Action: hooks.Check, Body: command, Timeout: commandTimeout})
	}
	return checks
}

// Verify runs checks in the session's running pod, and stores the verdict. The
// session is not locked meanwhile, so files that change make the verdict stale.
func Verify(
	ctx context.Context, s *session.Session, checks []hooks.Hook, progress func(check string),
) (Verification, error) {
	if err := s.RefuseMidTurn(ctx); err != nil {
		return Verification{}, err
	}
	before, err := changesOf(ctx, s)
	if err != nil {
		return Verification{}, err
	}
	verdict := Verdict{Tree: before.Tree, Time: time.Now().UTC()}
	for _, check := range checks {
		progress(check.Name)
		checked, err := runCheck(ctx, s, check, before.Files)
		if err != nil {
			return Verification{}, err
		}
		verdict.Checks = append(verdict.Checks, checked)
	}
	if err := save(VerdictFile(s), verdict); err != nil {
		return Verification{}, err
	}
	if verdict.on(before.Tree) == Passed {
		s.ForgetFailingChecks()
	}
	after, err := changesOf(ctx, s)
	if err == nil && after.Tree != before.Tree {
		touched, _ := s.Store.Repo.Fields(ctx, "diff-tree", "-r", "-z", "--name-only", before.Tree.String(),
			after.Tree.String())
		noteTouched(s, touched)
	}
	return Verification{verdict.on(after.Tree), &verdict}, err
}

func noteTouched(s *session.Session, files []string) {
	const text = "%s: files changed while the checks ran, so the verdict is stale: %s"
	s.Store.Notify(notice.New("checks-changed-files", text, s.Name, notice.Some(files, 5)).
		Hinting("have git ignore what the checks write, or verify again"))
}

func changesOf(ctx context.Context, s *session.Session) (session.Changes, error) {
	unlock, err := s.Open(ctx)
	if err != nil {
		return session.Changes{}, err
	}
	defer unlock()
	return s.Changes(ctx)
}

// runCheck runs a check once, or for each changed file if it is about the file that a tool touched.
func runCheck(ctx context.Context, s *session.Session, check hooks.Hook, changed []gitops.FileChange) (Checked, error) {
	files := []string{""}
	if check.AboutFiles() {
		files = nil
		for _, file := range changed {
			if agentdir.Dir(s.Dir()).Has(file.Path) {
				files = append(files, path.Join(paths.Work, file.Path))
			}
		}
	}
	checked, start := Checked{Name: check.Name, Command: redact.Text(check.Body), State: Skipped}, time.Now()
	var failures Tail
	for _, file := range files {
		var output Tail
		state, err := attempt(ctx, s, check, file, &output)
		if err != nil {
			return checked, err
		}
		if state == Failed {
			_, _ = io.WriteString(&failures, output.String())
		}
		if state != Skipped && checked.State != Failed {
			checked.State = state
		}
	}
	checked.Output, checked.Seconds = failures.String(), Seconds(time.Since(start))
	return checked, nil
}

func attempt(ctx context.Context, s *session.Session, check hooks.Hook, file string, output io.Writer) (State, error) {
	timed, cancel := context.WithTimeout(ctx, check.Timeout)
	defer cancel()
	var said Tail
	command := launch.Command(s, "", false, forPod(check).Argv(file)...)
	exit, err := s.Supervisor().Run(timed, command, client.Streams{Out: &said, Err: output})
	switch {
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		fmt.Fprintf(output, "\nThe check was stopped after %s.\n", check.Timeout)
		return Failed, nil
	case err != nil || exit != 0:
		return Failed, err
	case strings.TrimSpace(said.String()) == wire.SkippedWord:
		return Skipped, nil
	}
	return Passed, nil
}

// Seconds is a duration as the record keeps it.
func Seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }
