package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/launch/prefs"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

type keepCmd struct {
	sessionArg
	Only   []string `placeholder:"KEY" help:"Keep only these keys."`
	DryRun bool     `help:"List the changes, and keep none."`
}

type keepReport struct {
	Session string         `json:"session"`
	DryRun  bool           `json:"dry_run"`
	Changes []prefs.Change `json:"changes"`
}

func (c *keepCmd) Run(env *Env) error {
	s, err := env.Session(c.Name)
	if err != nil {
		return err
	}
	changes, err := prefs.AllChanges(s)
	if err != nil {
		return err
	}
	for _, key := range c.Only {
		if !slices.ContainsFunc(changes, func(change prefs.Change) bool { return change.Key == key }) {
			return notice.Errorf("%s has not changed %s", s.Name, key).Hinting("git omh s keep %s --dry-run", s.Name)
		}
	}
	changes = slices.DeleteFunc(changes, func(change prefs.Change) bool {
		return c.Only != nil && !slices.Contains(c.Only, change.Key)
	})
	if keepable := prefs.Keepable(changes); len(keepable) > 0 && !c.DryRun {
		var lines []string
		for _, change := range keepable {
			lines = append(lines, notice.EscapeLine(change.Harness+": "+describeChange(change)))
		}
		env.Notify(notice.New("settings-changed", "you or the agent changed these in %s", s.Name).
			Showing(strings.Join(lines, "\n")))
		if err := env.Confirm("Keep them for every session?"); err != nil {
			return err
		}
		if err := prefs.Keep(env.Ctx, env.Home, keepable); err != nil {
			return err
		}
	}
	return env.Report(keepReport{s.Name, c.DryRun, changes})
}

func describeChange(c prefs.Change) string {
	return fmt.Sprintf("%s = %s (was %s)", c.Key, cmp.Or(string(c.Value), "unset"), cmp.Or(string(c.Was), "unset"))
}

func (r keepReport) print(p *printer) {
	if len(r.Changes) == 0 {
		p.line("%s has no preference that your catalogue lacks", r.Session)
		return
	}
	var rows [][]string
	for _, change := range r.Changes {
		row := []string{either(r.DryRun, "would keep", "kept"), change.File, describeChange(change)}
		if change.Refusal != "" {
			row = []string{"left", change.File, change.Key + ": " + change.Refusal}
		}
		rows = append(rows, row)
	}
	p.table(nil, rows)
}

// offerToKeep says which preferences were changed in a session that the user has just left.
func offerToKeep(env *Env, s *session.Session) {
	adapter, err := adapters.Load(env.Home, s.Launch.Harness)
	if err != nil {
		return
	}
	changes, _ := prefs.Changes(s, adapter) // s keep reports a file that can't be read
	var keys []string
	for _, change := range prefs.Keepable(changes) {
		keys = append(keys, change.Key)
	}
	if keys != nil {
		env.Notify(notice.New("settings-changed", "%s changed for %s only", notice.Some(keys, 4), s.Name).
			Hinting("git omh s keep %s", s.Name))
	}
}
