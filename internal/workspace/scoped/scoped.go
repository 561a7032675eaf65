// Package scoped finds the rules that repositories offer to a whole machine, and
// picks those that this machine asked for.
package scoped

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// FileName is a name that no harness loads by itself.
const FileName = "AGENTS.COMPOSE.md"

// A Machine is what the user's personal settings say.
type Machine struct {
	// Roots are the folders to search. A leading ~ stands for Home.
	Roots  []string
	Home   string
	Scopes Tags
}

// A Result holds every source that was found.
type Result struct {
	// In is in the order of composition: always first, then by slug.
	In []RuleSet `json:"in"`
	// Out is in slug order, and holds no text.
	Out     []RuleSet       `json:"out"`
	Notices []notice.Notice `json:"notices,omitempty"`
}

// Discover searches the machine's roots. A source that can't be understood is left
// out with a notice, so somebody else's checkout never stops a launch.
func Discover(machine Machine) Result {
	dirs, notices := search(machine)
	result := Result{Notices: notices}
	taken := map[string]RuleSet{}
	for _, dir := range dirs {
		source, err := read(dir, machine.Scopes)
		if first, ok := taken[source.Slug]; ok && source.Reason.In() {
			source.leaveOut(Shadowed)
			err = notice.Errorf("%s is already composed from %s",
				notice.EscapeLine(source.Slug), notice.EscapeLine(first.Path)).
				At(source.label(), 0).Hinting("keep only one of them under compose_roots")
		}
		if err != nil {
			result.Notices = append(result.Notices,
				notice.New("source-"+string(source.Reason), "left out %s", notice.EscapeLine(err.Error())).
					Hinting("%s", notice.HintOf(err)))
		}
		if source.Reason.In() {
			result.In, taken[source.Slug] = append(result.In, source), source
		} else {
			result.Out = append(result.Out, source)
		}
	}
	slices.SortStableFunc(result.In, func(a, b RuleSet) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), bySlug(a, b))
	})
	slices.SortStableFunc(result.Out, bySlug)
	return result
}

func (s RuleSet) rank() int {
	if s.Reason == Always {
		return 0
	}
	return 1
}

// bySlug ignores case first, as forges do.
func bySlug(a, b RuleSet) int {
	return cmp.Or(cmp.Compare(strings.ToLower(a.Slug), strings.ToLower(b.Slug)), cmp.Compare(a.Slug, b.Slug))
}
