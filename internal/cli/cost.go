package cli

import (
	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue/eject"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/cost"
	"github.com/git-omh/git-omh/internal/workspace"
)

type costCmd struct {
	Harness string `arg:"" optional:"" predict:"harness-or-editor" help:"Leave out what this harness or editor can't be given."`
}

type costReport struct {
	Harness string `json:"harness,omitempty"`
	cost.Context
}

func (c *costCmd) Run(env *Env) error {
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	s, err := w.Viewed(env.Ctx)
	if err != nil {
		return err
	}
	profile, dropped, err := c.profile(env, w, s)
	if err != nil {
		return err
	}
	return env.Report(costReport{c.Harness, cost.Of(profile, dropped)})
}

func (c *costCmd) profile(
	env *Env, w *workspace.Workspace, s *session.Session,
) (*compose.Profile, []adapters.Dropped, error) {
	if c.Harness == "" {
		profile, err := w.ProfileFor(env.Ctx, s)
		return profile, nil, err
	}
	adapter, err := adapters.LoadWithEditors(env.Home, c.Harness)
	if err != nil {
		return nil, nil, err
	}
	if adapter.Editor != nil {
		return editorProfile(env, w, adapter)
	}
	launcher, err := env.Launcher(w, c.Harness)
	if err != nil {
		return nil, nil, err
	}
	preview, err := launcher.Preview(env.Ctx, s)
	if err != nil {
		return nil, nil, err
	}
	env.NotifyAll(preview.Plan.Notices)
	return preview.Profile, preview.Plan.Dropped, nil
}

// editorProfile is what an ejection into the checkout would give an editor.
func editorProfile(
	env *Env, w *workspace.Workspace, editor *adapters.Adapter,
) (*compose.Profile, []adapters.Dropped, error) {
	profile, err := w.ProfileFor(env.Ctx, nil)
	if err != nil {
		return nil, nil, err
	}
	ejection, err := eject.Plan(profile, editor, w.Files(nil), w.Repo.Root)
	if err != nil {
		return nil, nil, err
	}
	return ejection.Context(profile), ejection.LeftOut, nil
}

func (r costReport) print(p *printer) {
	row := func(kind, name string, c cost.Charge) []string {
		cells := []string{kind, name}
		for _, size := range []cost.Size{c.Always, c.Start, c.Call} {
			cells = append(cells, either(size.String() == "0", "-", size.String()))
		}
		return cells
	}
	var rows [][]string
	for _, entry := range r.Entries {
		rows = append(rows, row(entry.Kind.Noun(), entry.Name, entry.Charge))
	}
	rows = append(rows, nil)
	for _, feature := range r.Features {
		rows = append(rows, row("feature", feature.Name, feature.Charge))
	}
	p.table([]string{"KIND", "NAME", "ALWAYS", "EACH START", "EACH CALL"}, append(rows, row("total", "", r.Total)))
	p.line("")
	p.line("Sizes are in bytes, beside the harness's own prompt. git omh s stats shows the tokens that a session used.")
}
