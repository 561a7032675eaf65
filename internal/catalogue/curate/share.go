package curate

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue/sources"
	"github.com/git-omh/git-omh/internal/notice"
)

// Sharing adds a repository's sources and installs what they pin.
type Sharing struct {
	// Editor edits the committed settings.
	Editor
	// Progress announces each fetch.
	Progress func(line string)
	// Agree is asked before a sync writes to the catalogue, and returns an error to stop it.
	Agree  func(*sources.Changes) error
	DryRun bool
}

// Shared is the result of an add or a sync.
type Shared struct {
	// Changes is nil if the command failed before it knew them.
	Changes *sources.Changes
	Applied bool
	// Personal says that the sources are the user's own, and no repository's.
	Personal bool
	// Notices are those of the settings and the lock file.
	Notices []notice.Notice
}

// Add installs a new source's entries, declares the source in the settings, and pins it.
func (s Sharing) Add(ctx context.Context, source sources.Source) (Shared, error) {
	lock, err := sources.ReadLock(compose.OnDisk(s.Repo.Root))
	if err := errors.Join(err, s.CheckSource(source)); err != nil {
		return Shared{}, err
	}
	changes, err := s.plan(ctx, []sources.Source{source}, sources.Repin)
	if err != nil {
		return Shared{}, err
	}
	if err := changes.Beside(lock); err != nil {
		return Shared{}, err
	}
	if s.DryRun {
		return Shared{Changes: changes}, nil
	}
	if err := changes.Apply(ctx, s.Home); err != nil {
		return Shared{}, err
	}
	if err := s.Declare(ctx, source); err != nil {
		return Shared{}, err
	}
	notices, err := s.Pin(ctx, changes, func(name string) bool { return name != source.Name })
	if err != nil {
		return Shared{}, err
	}
	return Shared{Changes: changes, Applied: true, Notices: notices}, nil
}

// Sync installs what the repository pins. With update it first moves each pin to its ref's latest commit.
func (s Sharing) Sync(ctx context.Context, update bool) (Shared, error) {
	declared, err := sources.Declared(s.Settings)
	if err != nil {
		return Shared{}, err
	}
	mode := sources.AsPinned
	if update {
		mode = sources.Repin
	}
	changes, err := s.plan(ctx, declared, mode)
	if err != nil {
		return Shared{}, err
	}
	if s.DryRun {
		return Shared{Changes: changes}, nil
	}
	// The user's other repositories draw on the same catalogue.
	if slices.ContainsFunc(changes.Steps, sources.Step.Writes) {
		if err := s.Agree(changes); err != nil {
			return Shared{}, err
		}
	}
	if err := changes.Apply(ctx, s.Home); err != nil {
		return Shared{}, err
	}
	shared := Shared{Changes: changes, Applied: true}
	if update {
		shared.Notices, err = s.Pin(ctx, changes, func(string) bool { return false })
		if err != nil {
			return Shared{}, err
		}
	}
	return shared, nil
}

// Check changes nothing, and fails unless the lock matches the settings and every hash matches. It also
// judges the catalogue where there is one. A CI machine has none, and only the pins matter there.
func (s Sharing) Check(ctx context.Context) (Shared, error) {
	declared, err := sources.Declared(s.Settings)
	if err != nil {
		return Shared{}, err
	}
	lock, err := sources.ReadLock(compose.OnDisk(s.Repo.Root))
	if err != nil {
		return Shared{}, err
	}
	changes, err := s.plan(ctx, declared, sources.Verify)
	if err != nil {
		return Shared{}, err
	}
	if err := lock.Undeclared(declared); err != nil {
		return Shared{}, err
	}
	shared := Shared{Changes: changes}
	if _, err := os.Stat(s.Home.Dir); err != nil {
		absent := notice.New("no-catalogue", "this machine has no catalogue, so only the pins were checked")
		shared.Notices = []notice.Notice{absent}
		return shared, nil
	}
	if slices.ContainsFunc(changes.Steps, sources.Step.Writes) {
		return shared, notice.Errorf("the lock file is valid, but your catalogue is out of date").
			Hinting("git omh sync")
	}
	return shared, nil
}

func (s Sharing) plan(ctx context.Context, declared []sources.Source, mode sources.Mode) (*sources.Changes, error) {
	planner := sources.Planner{Home: s.Home, Top: s.Repo.Root, Progress: s.Progress}
	lock, err := sources.ReadLock(compose.OnDisk(s.Repo.Root))
	if err != nil {
		return nil, err
	}
	return planner.Plan(ctx, lock, declared, mode)
}
