// Package global gives harnesses that run outside any pod the user's composed
// rules: one file, linked from each harness's own load point.
package global

import (
	"path/filepath"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/markdown"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

// File is the composed file.
func File(h home.Home) string { return filepath.Join(h.Dir, "global", "AGENTS.md") }

// A Machine is what this computer should load, and what an earlier apply left on it.
type Machine struct {
	Home home.Home
	// Settings and Profile are the personal ones: no repository has a say here.
	Settings *settings.Settings
	Profile  *compose.Profile
	Points   []LoadPoint

	state state
}

// Open reads the load points and the record of the last apply. It changes nothing.
func Open(h home.Home, personal *settings.Settings, profile *compose.Profile) (*Machine, error) {
	m := &Machine{Home: h, Settings: personal, Profile: profile}
	var err error
	var pointsErr error
	m.state, err = readState(h)
	if m.Points, pointsErr = loadPoints(h, m.state); pointsErr != nil {
		return nil, pointsErr
	}
	return m, err
}

// Applied reports whether an apply is in force.
func Applied(h home.Home) bool { return exists(stateFile(h)) }

// OptedIn reports whether there is anything to apply. That stays so after the
// settings are gone, since their sources must then leave the file.
func (m *Machine) OptedIn() bool {
	return len(m.Settings.ComposeRoots)+len(m.Settings.Scopes) > 0 || Applied(m.Home)
}

// Text is what the composed file should hold.
func (m *Machine) Text() string { return compose.Concat(m.Profile.UsersRules()) }

// Budget is that of the tightest harness. An editor's limit is only named, so that it holds up no other.
func (m *Machine) Budget() compose.Budget {
	budget := compose.OwnBudget(m.Settings)
	for _, point := range m.Points {
		if point.Installed && point.adapter.Editor == nil {
			budget = budget.Tighter(compose.Budget{Bytes: point.Budget, Of: point.Title})
		}
	}
	return budget
}

// CheckBudget says what makes up the text, if it doesn't fit.
func (m *Machine) CheckBudget() []notice.Notice {
	return m.Profile.CheckBudget(m.Profile.UsersRules(), m.Budget())
}

// Duplicates compares the text with the own rules of each source's repository, and with those in dirs.
func (m *Machine) Duplicates(dirs ...string) []notice.Notice {
	for _, source := range m.Profile.Scoped.In {
		dirs = append(dirs, source.Dir)
	}
	var notices []notice.Notice
	seen := map[string]bool{}
	for _, dir := range dirs {
		if text, err := compose.OnDisk(dir).Read(compose.AgentsFile); err == nil && !seen[resolve(dir)] {
			seen[resolve(dir)] = true
			notices = append(
				notices,
				m.Profile.Duplicates(markdown.Document{
					File: m.Home.Label(filepath.Join(dir, compose.AgentsFile)),
					Text: text,
				})...)
		}
	}
	return notices
}

// Disclosures says how the sources differ from those that the user last agreed to
// apply. Having been shown one at a launch is no such agreement.
func (m *Machine) Disclosures() []trust.Disclosure {
	return m.offer().Against(trust.Ledger{Items: m.state.Sources})
}

func (m *Machine) offer() trust.Offer { return trust.ScopedOffer(m.Profile.Scoped.In) }
