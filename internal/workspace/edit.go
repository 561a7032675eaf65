package workspace

import (
	"context"
	"slices"

	"github.com/git-omh/git-omh/internal/catalogue/curate"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// Editor edits one layer of this repository's settings.
func (w *Workspace) Editor(layer settings.Layer) curate.Editor {
	return curate.Editor{Home: w.Home, Layer: layer, Repo: w.Repo, Settings: w.Settings, Profile: w.Profile}
}

// SaveAllowedHosts adds hosts to allow_hosts in the user's local settings, and returns that file.
// It writes the whole list in force, since the local layer replaces the others' lists.
func (p *Place) SaveAllowedHosts(ctx context.Context, hosts []string) (file string, err error) {
	if err := p.Home.Prepare(); err != nil {
		return "", err
	}
	// The list is read and then written, which a second omh must not come between.
	unlock, err := atomicfile.Lock(ctx, p.Sessions.StatePath("locks", ".allow.lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	w, err := p.Resolve(ctx)
	if err != nil {
		return "", err
	}
	if w.Settings.Network == settings.NetworkNone {
		return "", notice.Errorf(`network is "none", so no host can be allowed`).
			Hinting("git omh repo set network allowlist")
	}
	allowed := slices.Clone(w.Settings.AllowHosts)
	for _, host := range hosts {
		if !slices.Contains(allowed, host) {
			allowed = append(allowed, host)
		}
	}
	change, err := w.Editor(settings.Local).Set(ctx, "allow_hosts", allowed)
	return change.File, err
}
