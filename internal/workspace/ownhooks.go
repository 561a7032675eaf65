package workspace

import (
	"context"
	"slices"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

// RecordOwnHooks follows a command of the user's that wrote, selected or deselected hooks, so that the next launch
// doesn't present them as news. w is the workspace from before it, and written names the hooks that omh wrote.
//
// A hook that was only selected has a stranger's text. It is returned to be shown now,
// unless hook_policy wants agreement, which the launch then asks for.
func (w *Workspace) RecordOwnHooks(ctx context.Context, written []string) ([]notice.Notice, error) {
	after, _ := w.Resolve(ctx) // a launch reports the faults
	if after == nil {
		return nil, nil
	}
	had, has := w.hookItems(), after.hookItems()
	var accepted, shown []trust.Item
	for _, item := range has {
		switch {
		case slices.Contains(written, item.Name):
			accepted = append(accepted, item)
		case !hasItem(had, item) && after.Settings.HookPolicy != settings.PolicyAsk:
			shown = append(shown, item)
		}
	}
	accepted = append(accepted, shown...)
	offer := trust.Offer{Items: accepted, Covers: func(item trust.Item) bool {
		return hasItem(accepted, item) || hasItem(had, item) && !hasItem(has, item)
	}}
	disclosures := offer.Against(after.Ledger)
	if !trust.CalledOut(disclosures) {
		return nil, nil
	}
	var notices []notice.Notice
	for _, d := range disclosures {
		if d.State != trust.Known && hasItem(shown, trust.Item{Kind: d.Kind, Name: d.Name}) {
			notices = append(notices, notice.New("hook-selected", "the hook %s will run in the pod", d.Name).
				Showing(d.Detail))
		}
	}
	return notices, w.Trust().Update(ctx, offer.Into)
}

// hookItems are the repository's hooks in force, and its setup command, which init may also write.
func (w *Workspace) hookItems() []trust.Item {
	offer, _ := w.Offer(nil, nil) // with no patterns it reads no file, and can't fail
	return slices.DeleteFunc(offer.Items, func(item trust.Item) bool {
		return item.Kind != trust.Hook && item.Kind != trust.Setup
	})
}

func hasItem(items []trust.Item, wanted trust.Item) bool {
	return slices.ContainsFunc(items, func(item trust.Item) bool {
		return item.Kind == wanted.Kind && item.Name == wanted.Name
	})
}
