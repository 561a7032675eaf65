package curate

import (
	"context"
	"slices"

	"github.com/git-omh/git-omh/internal/catalogue/sources"
	"github.com/git-omh/git-omh/internal/notice"
)

// AddPersonal installs a source's entries, and pins it in the catalogue's own lock. It touches no repository.
func (s Sharing) AddPersonal(ctx context.Context, source sources.Source) (Shared, error) {
	lock, err := sources.ReadPersonalLock(s.Home)
	if err != nil {
		return Shared{}, err
	}
	for _, other := range lock.Sources() {
		if other.Name == source.Name && (other.URL != source.URL || other.Path != source.Path) {
			return Shared{}, notice.Errorf("you have another source named %s", source.Name).
				Hinting("give this one a name with --name")
		}
	}
	changes, err := s.personalPlanner().Plan(ctx, lock, []sources.Source{source}, sources.Repin)
	if err != nil {
		return Shared{}, err
	}
	if err := changes.Beside(lock); err != nil {
		return Shared{}, err
	}
	return s.applyPersonal(ctx, changes)
}

// SyncPersonal installs what the catalogue's own lock pins. With update it first moves each pin.
func (s Sharing) SyncPersonal(ctx context.Context, update bool) (Shared, error) {
	lock, err := sources.ReadPersonalLock(s.Home)
	if err != nil {
		return Shared{}, err
	}
	mode := sources.AsPinned
	if update {
		mode = sources.Repin
	}
	changes, err := s.personalPlanner().Plan(ctx, lock, lock.Sources(), mode)
	if err != nil {
		return Shared{}, err
	}
	if !s.DryRun && slices.ContainsFunc(changes.Steps, sources.Step.Writes) {
		if err := s.Agree(changes); err != nil {
			return Shared{}, err
		}
	}
	return s.applyPersonal(ctx, changes)
}

func (s Sharing) personalPlanner() sources.Planner {
	return sources.Planner{Home: s.Home, Progress: s.Progress}
}

func (s Sharing) applyPersonal(ctx context.Context, changes *sources.Changes) (Shared, error) {
	if s.DryRun {
		return Shared{Changes: changes, Personal: true}, nil
	}
	if err := changes.Apply(ctx, s.Home); err != nil {
		return Shared{}, err
	}
	_, err := changes.WriteLock(ctx, sources.PersonalLock(s.Home), func(name string) bool {
		return !slices.ContainsFunc(changes.Pins, func(pin sources.Pin) bool { return pin.Name == name })
	})
	return Shared{Changes: changes, Applied: true, Personal: true}, err
}
