package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// postureOf is the running pod's posture, or else that of the next launch. s may be nil.
func postureOf(env *Env, w *workspace.Workspace, s *session.Session) launch.Posture {
	launcher := &launch.Launcher{Workspace: w, Getenv: os.Getenv}
	if s != nil {
		if live, found := launch.LivePosture(s); found && s.State(env.Ctx) != session.Stopped {
			return live
		}
		if known, err := env.Launcher(w, s.Launch.Harness); err == nil {
			launcher = known
		}
	}
	posture, err := launcher.Posture(s)
	if err != nil {
		env.Notify(notice.New("provider-invalid", "%v", err).Hinting("%s", notice.HintOf(err)))
	}
	return posture
}

func postureRows(p launch.Posture) [][]string {
	rows := [][]string{
		{"can write", strings.Join(p.Writes, "; ")},
		{"can read", "those; " + strings.Join(p.Reads, "; ")},
	}
	rows = append(rows, reachRows(p)...)
	rows = append(rows, []string{"secrets", "it sees " + cmp.Or(notice.Some(p.Sees, 10), "none that omh hands over")})
	if len(p.Withheld) > 0 {
		rows = append(rows, []string{"", "kept outside its container: " + strings.Join(p.Withheld, ", ")})
	}
	return rows
}

// reachRows puts the targets of one kind on one row.
func reachRows(p launch.Posture) [][]string {
	mode := p.Network + either(p.Network == settings.NetworkOpen, ": any public host", "")
	rows := [][]string{{"network", mode + either(p.Live, ", in the running pod", "")}}
	for i, reach := range p.Reaches {
		if i > 0 && p.Reaches[i-1].Kind == reach.Kind {
			rows[len(rows)-1][1] += ", " + reach.Target
		} else {
			rows = append(rows, []string{either(i == 0, "can reach", ""), reach.Kind + ": " + reach.Target})
		}
	}
	return rows
}
