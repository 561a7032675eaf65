package adapters

import (
	"slices"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
)

// CheckBudget holds the rules that omh stages to the harness's own cap. The project's
// don't count where the harness reads them by itself, which has a limit of its own.
func (a *Adapter) CheckBudget(profile *compose.Profile) []notice.Notice {
	if a.Global == nil || a.Global.Budget == 0 || a.Rules == nil {
		return nil
	}
	native := profile.Project.Branch == "" && slices.Contains(a.Rules.Reads, profile.Project.File)
	staged := slices.DeleteFunc(slices.Clone(profile.Rules), func(r compose.Rule) bool {
		return native && r.Tier == compose.FromProject && r.Name == compose.ProjectPlace
	})
	return profile.CheckBudget(staged, compose.Budget{Bytes: a.Global.Budget, Of: a.Title})
}
