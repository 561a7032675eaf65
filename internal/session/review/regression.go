package review

import (
	"fmt"
	"slices"

	"github.com/git-omh/git-omh/internal/session/cost"
)

// Thresholds say how much worse a second session may do than a first.
type Thresholds struct {
	// Time and Tokens are percentages of the first session's, and FailedTools is a count.
	Time        float64 `json:"time_percent"`
	Tokens      float64 `json:"tokens_percent"`
	FailedTools int     `json:"failed_tools"`
}

// timeNoise is the difference in seconds that is never a regression, since a busy machine alone can make it.
const timeNoise = 5

// A Finding is one measure in which two sessions were compared, or couldn't be.
type Finding struct {
	// Measure is outcome, verdict, time, tokens or failed-tools.
	Measure string `json:"measure"`
	Text    string `json:"text"`
}

// A Judgement says how a second session stands to a first.
type Judgement struct {
	Thresholds  Thresholds `json:"thresholds"`
	Regressions []Finding  `json:"regressions"`
	// Unmeasured are the measures that either session lacks.
	Unmeasured []Finding `json:"unmeasured"`
}

// Judge compares b with a.
func Judge(a, b *Summary, allowed Thresholds) Judgement {
	j := Judgement{Thresholds: allowed, Regressions: []Finding{}, Unmeasured: []Finding{}}
	worse := func(measure, format string, args ...any) {
		j.Regressions = append(j.Regressions, Finding{measure, fmt.Sprintf(format, args...)})
	}
	// measured reports whether both have a measure, and otherwise names the one that doesn't.
	measured := func(measure string, has func(*Summary) bool, lack string) bool {
		at := slices.IndexFunc([]*Summary{a, b}, func(s *Summary) bool { return !has(s) })
		if at >= 0 {
			j.Unmeasured = append(j.Unmeasured, Finding{measure, []*Summary{a, b}[at].Session + " " + lack})
		}
		return at < 0
	}

	ran := func(s *Summary) bool { return s.Run != nil }
	const noRun = "has no finished run"
	switch {
	case ran(a) && a.Run.Outcome == Succeeded && !ran(b):
		worse("outcome", "%s %s", b.Session, noRun)
	case measured("outcome", ran, noRun) && a.Run.Outcome == Succeeded && b.Run.Outcome != Succeeded:
		worse("outcome", "%s, from %s", b.Run.Outcome, a.Run.Outcome)
	}
	if was, now := a.Verification.State, b.Verification.State; now.rank() < was.rank() {
		worse("verdict", "%s, from %s", now, was)
	}
	if measured("time", ran, noRun) {
		was, now := a.Run.Seconds, b.Run.Seconds
		if now > was*(1+allowed.Time/100) && now > was+timeNoise {
			worse("time", "%s, from %s, and %g%% more is allowed", b.Run.Took(), a.Run.Took(), allowed.Time)
		}
	}
	// The second session's count is at least what was reported, and that may be too many already.
	was, now := cost.Tokens(a.Usage), cost.Tokens(b.Usage)
	if was.Known() && float64(now.Sum)*100 > float64(was.Sum)*(100+allowed.Tokens) {
		worse("tokens", "%s, from %s, and %g%% more is allowed", now, was, allowed.Tokens)
	} else {
		measured("tokens", func(s *Summary) bool { return cost.Tokens(s.Usage).Known() }, "has a reply with no usage")
	}
	const uncounted = "has no count: its harness doesn't report failures, or handoff is off"
	counted := measured("failed-tools", func(s *Summary) bool { return s.FailedTools != nil }, uncounted)
	if counted && *b.FailedTools > *a.FailedTools+allowed.FailedTools {
		worse("failed-tools", "%d, from %d, and %d more are allowed", *b.FailedTools, *a.FailedTools, allowed.FailedTools)
	}
	return j
}

// rank orders verdicts, the worst first. One that vouches for nothing lies between.
func (s State) rank() int {
	switch s {
	case Failed:
		return 0
	case Passed:
		return 2
	default:
		return 1
	}
}
