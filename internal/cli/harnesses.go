package cli

import (
	"errors"
	"slices"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/notice"
)

// loadAdapters loads the named harnesses, or else all.
func loadAdapters(env *Env, names []string) ([]*adapters.Adapter, error) {
	if len(names) == 0 {
		names = adapters.Names(env.Home)
	}
	var loaded []*adapters.Adapter
	var faults []error
	for i, name := range names {
		if adapter, err := adapters.Load(env.Home, name); err != nil {
			faults = append(faults, err)
		} else if slices.Index(names, name) == i {
			loaded = append(loaded, adapter)
		}
	}
	return loaded, errors.Join(faults...)
}

// isCommand reports whether name is one of omh's own, which no adapter can take.
func isCommand(name string) bool {
	return slices.Contains([]string{"help", "guest", "session"}, name) ||
		slices.ContainsFunc(ownCommands(), func(c command) bool { return c.name == name })
}

// adapterFaults are those of every file in the user's folder of adapters.
func adapterFaults(env *Env) error {
	all, faults := adapters.All(env.Home)
	for _, adapter := range all {
		faults = errors.Join(faults, adapter.CheckSettings(env.Home))
		if isCommand(adapter.Name) {
			faults = errors.Join(
				faults,
				notice.Errorf("%s is one of omh's commands, so it can't launch a harness", adapter.Name).
					At(adapter.File, 0).
					Hinting("rename the file"),
			)
		}
	}
	return faults
}
