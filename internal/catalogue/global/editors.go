package global

import (
	"errors"
	"slices"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue/eject"
	"github.com/git-omh/git-omh/internal/notice"
)

// textFor is what a load point should hold. An editor's rule comes first, where no limit cuts it off.
func (m *Machine) textFor(point LoadPoint) string {
	rules := m.Profile.UsersRules()
	if point.adapter.Editor != nil {
		rules = slices.Insert(slices.Clone(rules), 0, compose.EditorRule())
	}
	return point.adapter.Global.Header + compose.Concat(rules)
}

// give puts the rules at a load point, and gives an editor its commands and servers.
func (m *Machine) give(c *changer, point LoadPoint) error {
	if !point.Copy {
		return c.link(point.Path)
	}
	text := m.textFor(point)
	// The server is of no use without the rule, so it waits for that.
	if err := c.copy(point.Path, text); err != nil || point.adapter.Editor == nil {
		return err
	}
	if point.Budget > 0 && len(text) > point.Budget {
		c.Notices = append(c.Notices, notice.New("rules-cut", "%s reads only the first %d of the %d bytes of your rules",
			point.Title, point.Budget, len(text)).
			Hinting("git omh eject %s . gives a project all of them", point.Harness))
	}
	return m.equip(c, point)
}

// equip writes an editor's commands and servers.
func (m *Machine) equip(c *changer, point LoadPoint) error {
	personal, err := eject.PlanPersonal(m.Profile, point.adapter)
	if err != nil {
		return err
	}
	for _, left := range personal.LeftOut {
		c.Notices = append(c.Notices, notice.New("dropped", "%s doesn't get all of the %s %s: %s",
			point.Title, left.Kind.Noun(), left.Name, left.Reason))
	}
	if point.commands != "" {
		err = c.copyCommands(point.commands, personal.Commands)
	}
	if point.servers == "" {
		return err
	}
	key := point.adapter.MCP.Key
	wanted, readErr := serversIn(personal.Servers, key, "the servers for "+point.Title)
	if readErr != nil {
		return errors.Join(err, readErr)
	}
	return errors.Join(err, c.setServers(c.state.serversAt(point.servers, key), wanted))
}

// unequipped lists the files that an apply would change for an editor's commands and servers.
func (m *Machine) unequipped(point LoadPoint) []Change {
	trial := &changer{Outcome: Outcome{DryRun: true}, home: m.Home}
	trial.state, _ = readState(m.Home) // Open has read it
	_ = m.equip(trial, point)          // an apply names the fault
	return trial.Changes
}
