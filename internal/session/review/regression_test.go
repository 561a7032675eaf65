package review

import (
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/pod/traffic"
)

func TestOnlyWhatIsWorseIsARegression(t *testing.T) {
	baseline := func() *Summary {
		s := &Summary{Run: &Run{Outcome: Succeeded, Seconds: 100}, FailedTools: new(1)}
		s.Verification.State, s.Usage.Input = Passed, traffic.Tokens{Sum: 1000}
		return s
	}
	measures := func(findings []Finding) string {
		var names []string
		for _, finding := range findings {
			names = append(names, finding.Measure)
		}
		return strings.Join(names, " ")
	}
	for i, c := range []struct {
		change            func(a, b *Summary)
		worse, unmeasured string
	}{
		{func(_, b *Summary) { b.Run.Seconds, b.Usage.Input.Sum, *b.FailedTools = 150, 1200, 3 }, "", ""},
		{func(_, b *Summary) { b.Run.Seconds, b.Usage.Input.Sum, *b.FailedTools = 151, 1201, 4 }, "time tokens failed-tools", ""},
		{func(a, b *Summary) { a.Run.Seconds, b.Run.Seconds = 1, 5 }, "", ""},
		{func(_, b *Summary) { b.Run.Outcome, b.Verification.State = OutOfBudget, Missing }, "outcome verdict", ""},
		{func(a, b *Summary) { a.Run.Outcome, b.Run.Outcome, a.Verification.State = TimedOut, Errored, Failed }, "", ""},
		{func(a, b *Summary) { a.Verification.State, b.Verification.State = Stale, Failed }, "verdict", ""},
		{func(_, b *Summary) { b.Run, b.FailedTools = nil, nil }, "outcome", "time failed-tools"},
		{func(a, b *Summary) { a.Usage.Output.Unknown, b.Usage.Input.Sum = 1, 9999 }, "", "tokens"},
		{func(_, b *Summary) { b.Usage.Output.Unknown, b.Usage.Input.Sum = 1, 9999 }, "tokens", ""},
	} {
		a, b := baseline(), baseline()
		c.change(a, b)
		j := Judge(a, b, Thresholds{Time: 50, Tokens: 20, FailedTools: 2})
		if measures(j.Regressions) != c.worse || measures(j.Unmeasured) != c.unmeasured {
			t.Errorf("case %d: %+v", i+1, j)
		}
	}
}
