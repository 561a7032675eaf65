package workspace

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/catalogue/sources"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod/tool"
	"github.com/git-omh/git-omh/internal/workspace/devcontainer"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/internal/workspace/stack"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

// A Workspace is a Place with everything resolved that doesn't depend on a session or a harness.
type Workspace struct {
	*Place
	Head     gitops.Head
	Config   gitops.Config
	Ledger   trust.Ledger
	Settings *settings.Settings
	// Profile lacks the project's rules, which are a session's: see ProfileFor.
	Profile *compose.Profile
	Stacks  []stack.Stack
	// Pins are the tools of mise.toml and .tool-versions.
	Pins         []tool.Request
	Devcontainer devcontainer.Config
	pinNotices   []notice.Notice
	// Include is the repository's .worktreeinclude.
	Include Include

	// tracked lists the files that the repository has for agents, beside its main rules, and its projects' manifests.
	tracked []string
	// defaultBranch asks git once, and only if it is called.
	defaultBranch func() (defaultBranch, error)
}

// Resolve reads the checkout and the catalogue. When the user's files have faults,
// it returns them all, beside a Workspace of whatever was sound.
func (p *Place) Resolve(ctx context.Context) (*Workspace, error) {
	return p.ResolveWith(ctx, compose.OpenCatalogue(p.Home))
}

// ResolveWith is Resolve for a caller that opened the catalogue before it knew the place.
func (p *Place) ResolveWith(ctx context.Context, catalogue compose.Catalogue) (*Workspace, error) {
	defer trace.Step(ctx, "resolve settings and the catalogue")()
	w := &Workspace{Place: p}
	w.defaultBranch = sync.OnceValues(func() (defaultBranch, error) {
		return w.findDefaultBranch(context.WithoutCancel(ctx)) // the workspace may outlive the request that resolved it
	})
	var files []*settings.File
	var faults error
	var group errgroup.Group
	group.Go(func() (err error) { w.Head, err = p.Repo.Head(ctx); return err })
	group.Go(func() (err error) { w.Config, err = p.Sessions.Config(ctx); return err })
	group.Go(func() (err error) { w.Ledger, err = p.Trust().Read(ctx); return err })
	group.Go(func() (err error) { w.Include, err = readInclude(ctx, p.Repo); return err })
	group.Go(func() (err error) { w.tracked, err = p.trackedContext(ctx); return err })
	group.Go(func() error { files, faults = p.readSettings(ctx); return nil })
	w.Pins, w.pinNotices = stack.Pins(w.Files(nil))
	w.Devcontainer = devcontainer.Read(w.Files(nil))
	if err := group.Wait(); err != nil {
		return nil, err
	}
	w.Stacks = stack.Detect(w.Files(nil), w.tracked)
	files = withDevcontainer(files, w.Devcontainer.Settings)
	w.Settings = settings.Resolve(files, w.Ledger.Accepts)
	var err error
	w.Profile, err = compose.Compose(compose.Input{
		Home:      p.Home,
		Catalogue: catalogue,
		Settings:  w.Settings,
		Repo:      compose.OnDisk(p.Repo.Root),
		Remotes:   slices.Sorted(maps.Keys(w.Config.Subsections("remote", "url"))),
	})
	return w, errors.Join(faults, err)
}

// Notices are those that don't depend on a session or a harness, apart from the profile's own.
func (w *Workspace) Notices() []notice.Notice {
	notices := slices.Clone(w.Settings.Notices)
	if w.Ledger.Foreign {
		notices = append(notices, notice.New("foreign-record",
			"the record in %s was not signed here for this clone, and counts for nothing", trust.NotesRef).
			Hinting("git omh trust"))
	}
	for _, item := range w.guardedFiles() {
		if !w.Ledger.Holds(item) {
			notices = append(notices,
				notice.New("untrusted-setting", "%s is ignored until you trust it", item.Name).Hinting("git omh trust"))
		}
	}
	notices = append(notices, w.pinNotices...)
	notices = append(notices, sources.Notices(w.Home, w.Files(nil), w.Settings, w.Profile)...)
	return append(notices, stack.Drift(w.Stacks, w.Profile)...)
}

// PersonalSettings resolves the personal settings alone. With an error, it still returns what could be read.
func PersonalSettings(h home.Home) (*settings.Settings, error) {
	files, faults := readPersonal(h)
	return settings.Resolve(files, nil), faults
}

// Personal resolves the catalogue under the personal settings alone, as it stands outside any repository.
func Personal(h home.Home) (*settings.Settings, *compose.Profile, error) {
	resolved, faults := PersonalSettings(h)
	profile, err := compose.Compose(compose.Input{Home: h, Settings: resolved})
	return resolved, profile, errors.Join(faults, err)
}
