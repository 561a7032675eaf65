package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/overview"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

type lsCmd struct {
	All     bool `short:"a" help:"List the sessions of every repository. This works in any folder."`
	Removed bool `help:"List the sessions that s restore can bring back."`
}

type lsReport struct {
	Sessions []*overview.Row `json:"sessions"`

	all  bool
	home home.Home
}

func (c *lsCmd) Run(env *Env) error {
	rows, err := c.rows(env)
	if err != nil {
		return err
	}
	return env.Report(lsReport{rows, c.All, env.Home})
}

func (c *lsCmd) rows(env *Env) ([]*overview.Row, error) {
	if c.All {
		return overview.Everywhere(env.Ctx, env.Home, env.Engines, env.Notify, c.Removed)
	}
	place, err := env.Place()
	if workspace.OutsideRepository(err) {
		return nil, notice.Errorf("%w", err).Hinting("change to a project's folder, or run git omh s ls --all")
	} else if err != nil {
		return nil, err
	}
	return overview.Of(env.Ctx, place.Sessions, c.Removed)
}

func glance(env *Env, s *session.Session) (session.Changes, error) {
	unlock, err := s.OpenToRead(env.Ctx, overview.Patience)
	if err != nil {
		return session.Changes{}, err
	}
	defer unlock()
	return s.Glance(env.Ctx)
}

func (r lsReport) print(p *printer) {
	if len(r.Sessions) == 0 {
		p.line("no sessions")
		return
	}
	header := []string{"SESSION", "HARNESS", "STATE", "ATTENTION", "AGE", "BASE", "LINES", "AHEAD", "BEHIND"}
	if r.all {
		header = append(header, "REPOSITORY")
	}
	if slices.ContainsFunc(r.Sessions, func(s *overview.Row) bool { return len(s.Overlaps) > 0 }) {
		header = append(header, "ALSO CHANGED BY")
	}
	rows := [][]string{header}
	for _, s := range r.Sessions {
		rows = append(rows, r.cells(s))
	}
	width, _, err := term.GetSize(int(p.file.Fd()))
	if err != nil || width < 40 {
		width = 120
	}
	lines := align(rows)
	p.styled(dim, lines[0])
	for i, s := range r.Sessions {
		p.styled(needColour(s.Need), lines[i+1])
		if s.Task != "" {
			p.styled(dim, "  > "+notice.Line(s.Task, width-4))
		}
		if s.Message != "" {
			p.styled("", "  < "+notice.Line(s.Message, width-4))
		}
	}
}

func (r lsReport) cells(s *overview.Row) []string {
	added, deleted := session.Lines(s.Changes.Files)
	lines := fmt.Sprintf("+%d -%d", added, deleted)
	if s.Merged {
		lines = "merged"
	} else if s.Changes.Unread > 0 {
		lines += ", " + notice.Count(s.Changes.Unread, "new file")
	}
	harness := s.Harness
	if s.Engine != pod.Local {
		harness += "@" + s.Engine
	}
	cells := []string{
		s.Name, harness, string(s.State), fmt.Sprint(s.Need, " ", age(s.Since)), age(s.Created), s.BaseBranch,
		lines, fmt.Sprint(s.Changes.Ahead), fmt.Sprint(s.Changes.Behind),
	}
	if r.all {
		cells = append(cells, r.home.Label(s.Checkout))
	}
	var shared []string
	for _, file := range slices.Sorted(maps.Keys(s.Overlaps)) {
		shared = append(shared, fmt.Sprintf("%s (%s)", file, strings.Join(s.Overlaps[file], ", ")))
	}
	return append(cells, notice.Some(shared, 3))
}

func needColour(need wire.Need) colour {
	return map[wire.Need]colour{wire.Question: yellow, wire.Conflict: yellow, wire.Failing: red}[need]
}
