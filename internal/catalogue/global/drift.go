package global

import (
	"os"

	"github.com/git-omh/git-omh/internal/notice"
)

// Drifted is the code of each notice that Drift returns.
const Drifted = "global-drift"

// Drift says how the machine differs from what an apply would make it. Before any apply, it doesn't.
func (m *Machine) Drift() []notice.Notice {
	if !Applied(m.Home) {
		return nil
	}
	var notices []notice.Notice
	add := func(path, format string, args ...any) {
		notices = append(notices, notice.New(Drifted, "%s "+format, append([]any{m.Home.Label(path)}, args...)...).
			Hinting("git omh global apply"))
	}
	content, err := os.ReadFile(File(m.Home))
	switch {
	case err != nil:
		add(File(m.Home), "is gone")
	case string(content) == m.Text():
	case hash(content) != m.state.Written:
		add(File(m.Home), "has been edited by hand; an apply saves the edit, and then replaces it")
	default:
		add(File(m.Home), "is out of date: the rules or this machine's scopes have changed")
	}
	for _, point := range m.Points {
		switch {
		case !point.Installed:
		case point.Copy && (!point.Linked || !holds(point.Path, m.textFor(point))):
			add(point.Path, "is not a current copy, so %s lacks the rules", point.Title)
		case !point.Linked:
			add(point.Path, "is not linked, so %s lacks the rules", point.Title)
		case point.adapter.Editor != nil:
			for _, change := range m.unequipped(point) {
				add(change.Path, "is out of date: your commands or servers have changed")
			}
		}
	}
	for _, leak := range m.leaks(m.state) {
		add(leak.Path, "leads to %s, which is out of scope", m.Home.Label(leak.Other))
	}
	return notices
}
