package workspace

import (
	"context"
	"maps"
	"slices"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/internal/workspace/stack"
)

// A Proposal is a setting that init wrote, since the repository's files call for it.
type Proposal struct {
	Key string `json:"key"`
	// Value is spelt as TOML.
	Value string `json:"value"`
}

// Propose writes services from a compose file, and setup from the lock files, where nothing sets them yet.
func (w *Workspace) Propose(ctx context.Context, layer settings.Layer) ([]Proposal, []notice.Notice, error) {
	services, others := stack.Services(w.Files(nil), w.Devcontainer.ComposeFiles)
	values := map[string]settings.Value{"services": {Type: settings.List, Words: services}}
	if setup := stack.Setup(w.Stacks); setup != "" {
		values["setup"] = settings.Value{Type: settings.Text, Words: []string{setup}}
	}
	proposals := []Proposal{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if _, isSet := w.Settings.Lookup(key); isSet || values[key].Words == nil {
			continue
		}
		if _, err := w.Editor(layer).Set(ctx, key, values[key].Words); err != nil {
			return nil, nil, err
		}
		proposals = append(proposals, Proposal{key, values[key].String()})
	}
	var notices []notice.Notice
	if others != nil {
		notices = append(notices,
			notice.New("service-unknown", "no service is proposed for the compose file's %s", notice.Some(others, 5)).
				Hinting("if the tests need one, add a [service.NAME] table with its image"))
	}
	return proposals, notices, nil
}
