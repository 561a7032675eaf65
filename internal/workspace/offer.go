package workspace

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

// Include is a repository's .worktreeinclude, which is trusted as far as carry_in is.
type Include struct {
	text    string
	tracked bool
}

func readInclude(ctx context.Context, repo *gitops.Repo) (Include, error) {
	text, err := compose.OnDisk(repo.Root).Read(session.IncludeFile)
	if errors.Is(err, fs.ErrNotExist) {
		return Include{}, nil
	} else if err != nil {
		return Include{}, err
	}
	tracked, err := repo.Tracks(ctx, session.IncludeFile)
	return Include{text, tracked}, err
}

func (i Include) needsTrust() bool { return i.tracked && i.text != "" }

func (i Include) item() trust.Item { return trust.NewItem(trust.Setting, session.IncludeFile, i.text) }

// CarryIn is what a new session is given from the checkout's untracked files.
func (w *Workspace) CarryIn() session.CarryIn {
	carry := session.CarryIn{Paths: w.Settings.CarryIn}
	if !w.Include.needsTrust() || w.Ledger.Holds(w.Include.item()) {
		carry.Include = w.Include.text
	}
	return carry
}

// Offer is what a launch discloses: this machine's sources, what plugins run, the project's hooks, its setup
// command, and the files in s that match a harness's patterns. For a nil s they are the checkout's.
func (w *Workspace) Offer(s *session.Session, patterns []string) (trust.Offer, error) {
	items := trust.ScopedOffer(w.Profile.Scoped.In).Items
	for _, hook := range w.Profile.ProjectHooks() {
		items = append(items, trust.NewItem(trust.Hook, hook.Name, hook.Text))
	}
	for _, plugin := range w.Profile.Plugins {
		if programs := plugin.Programs(); programs != "" {
			items = append(items, trust.NewItem(trust.Plugin, plugin.Name, programs))
		}
	}
	for _, key := range []string{"setup", "on_start"} {
		inForce, _ := w.Settings.Lookup(key)
		if own, _ := w.Settings.Own(key); inForce.Value.Text() != "" && own.Origin != inForce.Origin {
			items = append(items, trust.NewItem(trust.Setup, key, inForce.Value.Text()))
		}
	}
	files, err := trust.Files(string(w.Files(s)), slices.Compact(slices.Sorted(slices.Values(patterns))))
	return trust.Offer{Items: append(items, files...), Covers: func(item trust.Item) bool {
		return trust.IsScoped(item) || item.Kind == trust.Hook || item.Kind == trust.Setup || item.Kind == trust.Plugin ||
			item.Kind == trust.File && trust.Matches(item.Name, patterns)
	}}, err
}

// WholeOffer is Offer together with the settings that need trust. Only `git omh trust` accepts those.
func (w *Workspace) WholeOffer(s *session.Session, patterns []string) (trust.Offer, error) {
	offer, err := w.Offer(s, patterns)
	for _, guarded := range w.Settings.Guarded {
		item := trust.SettingItem(guarded.Assignment)
		// Where two of the repository's files set a key, the later one is what counts.
		replaced := func(i trust.Item) bool { return i.Kind == item.Kind && i.Name == item.Name }
		offer.Items = append(slices.DeleteFunc(offer.Items, replaced), item)
	}
	offer.Items = append(offer.Items, w.guardedFiles()...)
	disclosed := offer.Covers
	offer.Covers = func(item trust.Item) bool { return item.Kind == trust.Setting || disclosed(item) }
	return offer, err
}

// guardedFiles are what the repository asks for outside its settings, and gets only once the user has trusted it.
func (w *Workspace) guardedFiles() []trust.Item {
	var items []trust.Item
	if w.Include.needsTrust() {
		items = append(items, w.Include.item())
	}
	for _, pin := range w.Pins {
		if pin.Foreign() {
			items = append(items, pinItem(pin))
		}
	}
	if build := w.wantedBuild(); build != nil {
		items = append(items, buildItem(build))
	}
	return items
}
