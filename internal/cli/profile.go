package cli

import (
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue/curate"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// editor edits a layer of this repository. Faults in the files don't stop it, since an edit may be their cure.
func (e *Env) editor(layer settings.Layer) (curate.Editor, error) {
	w, err := e.Workspace()
	if w == nil {
		return curate.Editor{}, err
	}
	return w.Editor(layer), nil
}

// personalEditor works anywhere. In a repository it knows what overrides a personal value there.
func (e *Env) personalEditor() curate.Editor {
	resolved, profile, _ := e.resolveHere()
	return curate.Editor{Home: e.Home, Layer: settings.Personal, Settings: resolved, Profile: profile}
}

// resolveHere resolves this repository, or the personal settings alone where there is none.
func (e *Env) resolveHere() (*settings.Settings, *compose.Profile, error) {
	if w, faults := e.Workspace(); w != nil {
		return w.Settings, w.Profile, faults
	}
	return workspace.Personal(e.Home)
}

// committedUnless is the layer that a --local flag chooses.
func committedUnless(local bool) settings.Layer {
	if local {
		return settings.Local
	}
	return settings.Committed
}

type changeReport struct {
	curate.Change
}

func (e *Env) reportChange(change curate.Change, err error) error {
	if err != nil {
		return err
	}
	e.NotifyAll(change.Notices)
	return e.Report(changeReport{change})
}

func (r changeReport) print(p *printer) {
	p.line("%s: %s%s", r.File, r.Summary, either(r.Changed, "", " (no change)"))
}

// selectLocally selects entries that have just come into the catalogue, for the user alone in this repository.
func (e *Env) selectLocally(added map[compose.Kind][]string) error {
	editor, err := e.editor(settings.Local)
	if err != nil {
		return err
	}
	for _, kind := range compose.Kinds() {
		if added[kind] == nil {
			continue
		}
		if _, err := editor.Extend(e.Ctx, kind, added[kind]); err != nil {
			return err
		}
	}
	return nil
}

// personalUnless edits the local layer for a --local flag, and otherwise the user's defaults.
func (e *Env) personalUnless(local bool) (curate.Editor, error) {
	if local {
		return e.editor(settings.Local)
	}
	return e.personalEditor(), nil
}
