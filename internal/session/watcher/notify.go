package watcher

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/overview"
	"github.com/git-omh/git-omh/internal/session/review"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// notifyPatience is how long a notifier may run.
const notifyPatience = 30 * time.Second

// An Event is what a notify command reads.
type Event struct {
	SchemaVersion int `json:"schema_version"`
	overview.Facts
	// Attached says that a terminal is showing the agent.
	Attached bool `json:"attached"`
	// Title and Body are a notification's two lines, with no control characters.
	Title string `json:"title"`
	Body  string `json:"body"`
}

func eventOf(s *session.Session, probe session.Probe) Event {
	const longestBody = 200
	e := Event{SchemaVersion: 1, Facts: overview.Describe(s, probe), Attached: probe.Interactive && probe.Attached}
	wants := map[wire.Need]string{
		wire.Question: "has a question",
		wire.Finished: "has finished",
		wire.Failing:  "has failed",
		wire.Conflict: "has a conflict",
	}
	e.Title = notice.Line(s.Title()+" "+wants[e.Need], longestBody)
	e.Body = notice.Line(e.Message, longestBody)
	return e
}

// announce tells the user in each way that they have chosen. One that fails is named by their next command.
func (f *follower) announce(ctx context.Context, probe session.Probe) {
	s := f.reread(f.session.Store)
	if s == nil {
		return
	}
	event := eventOf(s, probe)
	// A fault in the file stops the user's next command, and what could be read of it still counts.
	personal, _ := workspace.PersonalSettings(s.Store.Home)
	var notifiers sync.WaitGroup
	for _, way := range personal.Notify {
		notifiers.Go(func() {
			if err := notify(ctx, s, way, event); err != nil {
				f.keep(notice.New("notify-failed", "%s: the notification through %q failed", s.Name, way).
					Showing(err.Error()).Hinting("mend it, or choose another with git omh config set notify"))
			}
		})
	}
	notifiers.Wait()
}

func notify(ctx context.Context, s *session.Session, way string, event Event) error {
	ctx, cancel := context.WithTimeout(ctx, notifyPatience)
	defer cancel()
	var cmd *exec.Cmd
	switch way {
	case settings.NotifyTerminal:
		ring(s, event)
		return nil
	case settings.NotifyDesktop:
		argv := desktopCommand(runtime.GOOS, event)
		cmd = exec.CommandContext(ctx, argv[0], argv[1:]...)
	default:
		line, err := json.Marshal(event)
		if err != nil {
			return err
		}
		cmd = exec.CommandContext(ctx, "/bin/sh", "-c", way)
		cmd.Stdin = bytes.NewReader(append(notice.EscapeJSON(line), '\n'))
	}
	var said review.Tail
	// Not the checkout, where a relative path could name a file that an agent wrote.
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.Store.Home.User, &said, &said
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // it may leave a sound playing
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("it was stopped after %s", notifyPatience)
	default:
		return errors.New(strings.TrimSpace(err.Error() + "\n" + said.String()))
	}
}

// desktopCommand hands the text over as arguments, spelt so that the notifier shows it as it is.
func desktopCommand(system string, event Event) []string {
	if system == "darwin" {
		const script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
		return []string{"osascript", "-e", script, "--", event.Title, event.Body}
	}
	// A body is markup, and notify-send also reads C's escapes in it.
	body := strings.ReplaceAll(html.EscapeString(event.Body), `\`, `\\`)
	return []string{"notify-send", "--app-name=omh", "--", event.Title, body}
}
