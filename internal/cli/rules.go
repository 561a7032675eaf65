package cli

import (
	"slices"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
)

type rulesCmd struct {
	Harness string `arg:"" optional:"" predict:"harness" help:"Also say how this harness gets them."`
}

type rulesReport struct {
	Rules []compose.Rule `json:"rules"`
	// Staged says where each rule goes, if a harness was named.
	Staged []adapters.Staged `json:"staged,omitempty"`
}

func (c *rulesCmd) Run(env *Env) error {
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	s, err := w.Viewed(env.Ctx)
	if err != nil {
		return err
	}
	if c.Harness == "" {
		profile, err := w.ProfileFor(env.Ctx, s)
		if err != nil {
			return err
		}
		env.notifyOfProfile(w, profile.Notices)
		return env.Report(rulesReport{Rules: append([]compose.Rule{}, profile.Rules...)})
	}
	launcher, err := env.Launcher(w, c.Harness)
	if err != nil {
		return err
	}
	preview, err := launcher.Preview(env.Ctx, s)
	if err != nil {
		return err
	}
	env.notifyOfProfile(w, slices.Concat(preview.Profile.Notices, preview.Plan.Notices))
	staged := slices.DeleteFunc(preview.Plan.Staged, func(s adapters.Staged) bool { return s.Kind != compose.Rules })
	if at := slices.IndexFunc(staged, func(s adapters.Staged) bool { return s.Native }); at >= 0 {
		env.Notify(
			notice.New("read-natively", "%s reads the project's rules by itself, from %s, so omh doesn't stage them",
				launcher.Adapter.Title, staged[at].Path),
		)
	}
	return env.Report(rulesReport{append([]compose.Rule{}, preview.Profile.Rules...), staged})
}

func (r rulesReport) print(p *printer) { p.text(compose.Concat(r.Rules)) }
