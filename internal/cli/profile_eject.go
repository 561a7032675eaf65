package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue/eject"
	"github.com/git-omh/git-omh/internal/notice"
)

type ejectCmd struct {
	Harness string `arg:"" predict:"harness-or-editor" help:"The harness or editor whose files to write."`
	Dir     string `arg:"" help:"The folder to write them in. Nothing in it is replaced."`
}

type ejectReport struct {
	*eject.Ejection
	Files int `json:"files"`
}

func (c *ejectCmd) Run(env *Env) error {
	adapter, err := adapters.LoadWithEditors(env.Home, c.Harness)
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(env.Home.Expand(c.Dir))
	if err != nil {
		return err
	}
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	profile, err := w.ProfileFor(env.Ctx, nil)
	if err != nil {
		return err
	}
	ejection, err := eject.Plan(profile, adapter, w.Files(nil), dir)
	if err != nil {
		return err
	}
	if err := w.ConsentToEject(env); err != nil {
		return err
	}
	files, err := ejection.Write()
	if err != nil {
		return err
	}
	env.NotifyAll(slices.Concat(w.Settings.Notices, profile.Notices, ejection.Notices))
	return env.Report(ejectReport{ejection, files})
}

func (r ejectReport) print(p *printer) {
	var counts []string
	for _, kind := range compose.Kinds() {
		written := slices.DeleteFunc(slices.Clone(r.Entries), func(s adapters.Staged) bool {
			return s.Kind != kind || s.Native
		})
		if len(written) > 0 {
			counts = append(counts, notice.Count(len(written), kind.Noun()))
		}
	}
	if slices.ContainsFunc(r.Entries, func(s adapters.Staged) bool { return s.Kind == adapters.Settings }) {
		counts = append(counts, "your settings")
	}
	p.line("%s holds %s for %s, in %s",
		r.Dir, either(counts == nil, "nothing", strings.Join(counts, ", ")), r.Harness, notice.Count(r.Files, "file"))
	for _, entry := range r.Entries {
		if entry.Native {
			p.line("%s reads the project's %s by itself, from %s", r.Harness, entry.Kind, entry.Path)
		}
	}
	r.printLeftOut(p)
	if r.Tier != "" {
		p.line("its tier is %s", r.Tier)
	}
	if r.Start != "" {
		p.line("start it with: %s", r.Start)
	}
}

// printLeftOut gives one line to all the entries that are left out for one reason.
func (r ejectReport) printLeftOut(p *printer) {
	var reasons []string
	names := map[string][]string{}
	for _, d := range r.LeftOut {
		if names[d.Reason] == nil {
			reasons = append(reasons, d.Reason)
		}
		names[d.Reason] = append(names[d.Reason], either(d.Partial, "part of ", "")+d.Name)
	}
	for _, reason := range reasons {
		p.line("left out, since %s:", reason)
		printFacts(p, [][]string{{"", strings.Join(names[reason], ", ")}})
	}
}
