package launch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/session"
)

// Command returns argv as it runs in the session's pod: in the folder that the user is in, if the session has it.
func Command(s *session.Session, prefix string, terminal bool, argv ...string) client.Command {
	command := client.Command{Argv: argv, Dir: paths.Work, Terminal: terminal}
	if info, err := os.Lstat(filepath.Join(s.Dir(), prefix)); err == nil && info.IsDir() {
		command.Dir = path.Join(paths.Work, prefix)
	}
	if terminal {
		// The image has few terminal descriptions, and every emulator understands this one.
		command.Env = []string{"TERM=xterm-256color"}
	}
	for _, name := range []string{"COLORTERM", "NO_COLOR", "TERM_PROGRAM", "TZ"} {
		if value := os.Getenv(name); value != "" {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	return command
}

func (l *Launcher) agentCommand(s *session.Session, preview *Preview, o opening, request Request) client.Command {
	command := Command(s, o.folder, request.Interactive, preview.Plan.Argv...)
	if _, needed := l.harnessNode(); needed {
		command.Argv = append([]string{harnessNodeInPod}, command.Argv[1:]...)
	}
	command.Agent, command.Label, command.Opening = true, l.Adapter.Name, o.typed
	command.Reporting = l.Adapter.HookTarget().Dialect.Reporting()
	// A prompt that is one of the harness's own commands may start no turn.
	command.Reporting.Prompted = request.Prompt != "" && request.Prompt[0] != '/'
	if o.folder != "" && command.Dir == paths.Work {
		l.User.Notify(notice.New("no-folder", "%s has no folder %s, so the agent starts at the top", s.Name, o.folder).
			Hinting("commit something in it, or launch with --with-changes"))
	}
	for _, env := range []map[string]string{preview.models.env, preview.Plan.Env} {
		for _, name := range slices.Sorted(maps.Keys(env)) {
			command.Env = append(command.Env, name+"="+env[name])
		}
	}
	return command
}

// runSetup runs the setup command until it has once succeeded, and then on_start if the pod is new.
// The agent starts either way, and may be what fixes them.
func (l *Launcher) runSetup(ctx context.Context, s *session.Session) {
	began := time.Now()
	if l.Settings.Setup != "" && !s.Launch.SetUp {
		l.User.Progress("running the setup command: " + l.Settings.Setup)
		exit, err := l.runInPod(ctx, s, l.Settings.Setup)
		if err == nil {
			err = s.Update(ctx, func(r *session.Record) { r.Launch.SetUp = true })
		}
		if err != nil {
			l.User.Notify(notice.New("setup-failed",
				"the setup command ended with status %d, and runs again at the next launch", cmp.Or(exit, 1)).
				Showing(err.Error()).Hinting("%s", setupHint(ctx, s, began)))
		}
	}
	// The mark lies among the sockets, so it goes when the pod does.
	mark := s.SocketPath("on-start")
	if _, err := os.Stat(mark); l.Settings.OnStart == "" || err == nil {
		return
	}
	l.User.Progress("running the on_start command: " + l.Settings.OnStart)
	exit, err := l.runInPod(ctx, s, l.Settings.OnStart)
	if err = cmp.Or(err, os.WriteFile(mark, nil, 0o600)); err != nil {
		l.User.Notify(notice.New("on-start-failed", "the on_start command ended with status %d", cmp.Or(exit, 1)).
			Showing(err.Error()).Hinting("%s", setupHint(ctx, s, began)))
	}
}

// setupHint names the hosts that were refused meanwhile, since an install script seldom says why it failed.
func setupHint(ctx context.Context, s *session.Session, began time.Time) string {
	hint := "try it in git omh s shell " + s.Name
	s.PullRecords(ctx)
	log, _ := traffic.ReadLog(GatewayLog(s), began) // the hint holds without it
	allow := []string{"git", "omh", "net", "allow"}
	for _, refused := range log.Refused() {
		allow = append(allow, refused.Host)
	}
	if len(log.Refused()) > 0 {
		hint += "; it was refused a host, which this allows: " + notice.Command(allow...)
	}
	return hint
}

// runInPod runs shell code, and shows its output as progress. If it fails, the error is its last lines.
func (l *Launcher) runInPod(ctx context.Context, s *session.Session, code string) (exit int, err error) {
	output := &lineWriter{line: l.User.Detail}
	command := Command(s, "", false, "sh", "-c", "exec 2>&1; "+code)
	exit, err = s.Supervisor().Run(ctx, command, client.Streams{Out: output})
	if err == nil && exit != 0 {
		err = errors.New(strings.TrimSpace(strings.Join(append(output.last, output.partial), "\n")))
	}
	return exit, err
}

// A lineWriter passes on each whole line, and keeps the last few.
type lineWriter struct {
	line    func(string)
	last    []string
	partial string
}

func (w *lineWriter) Write(chunk []byte) (int, error) {
	const kept, longest = 10, 1000
	lines := strings.Split(w.partial+string(chunk), "\n")
	w.partial = lines[len(lines)-1]
	w.partial = w.partial[:min(len(w.partial), longest)]
	for _, line := range lines[:len(lines)-1] {
		w.line(line)
		w.last = append(w.last[max(len(w.last)-kept+1, 0):], line)
	}
	return len(chunk), nil
}
