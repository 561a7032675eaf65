package stack

import (
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/notice"
)

// Drift reports each project that no hook serves, and each hook whose project is gone.
func Drift(stacks []Stack, profile *compose.Profile) []notice.Notice {
	var notices []notice.Notice
	if unserved := unserved(stacks, profile); unserved != nil {
		notices = append(notices, notice.New("stack-without-hook", "no hook checks the agent's work on these stacks: %s",
			notice.Some(unserved, 5)).
			Hinting("git omh init --hooks"))
	}
	for _, h := range profile.ProjectHooks() {
		if h.Stack != "" && !slices.ContainsFunc(stacks, func(s Stack) bool {
			return h.Stack == s.Name || sameID(h.Stack, s.ID())
		}) {
			notices = append(notices, notice.New("hook-without-stack",
				"the hook %s serves %s, which this repository no longer has", h.Name, h.Stack).
				Hinting("%s", notice.Command("git", "rm", compose.RepoDir+"/"+compose.Hooks.File(h.Name))))
		}
	}
	return notices
}

// unserved names only projects that init has a check for, so that the hint always helps.
func unserved(stacks []Stack, profile *compose.Profile) []string {
	wanted := slices.DeleteFunc(Hooks(stacks), func(h Hook) bool { return h.Check == "" })
	served := map[string]bool{}
	for _, w := range wanted {
		language, _, _ := strings.Cut(w.Stack, ":")
		atTop := slices.ContainsFunc(wanted, func(other Hook) bool { return other.Stack == language })
		served[w.Stack] = served[w.Stack] ||
			// A hook that was written and then deselected is a choice, and not drift.
			slices.ContainsFunc(profile.Entries, func(e compose.Entry) bool {
				return e.Tier == compose.FromProject && e.Name == w.Name
			}) ||
			slices.ContainsFunc(profile.Hooks, func(h hooks.Hook) bool {
				return sameID(h.Stack, w.Stack) || h.Stack == language && h.Action == hooks.Check && !atTop
			})
	}
	var ids []string
	for _, w := range wanted {
		if !served[w.Stack] {
			ids = append(ids, w.Stack)
		}
	}
	return slices.Compact(ids)
}

// sameID allows for a hook's stack having been read without regard to case or underscores.
func sameID(field, id string) bool {
	return strings.EqualFold(strings.ReplaceAll(field, "_", "-"), strings.ReplaceAll(id, "_", "-"))
}
