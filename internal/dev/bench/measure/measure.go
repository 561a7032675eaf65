// Package measure times work beside its baseline, so that a result is a ratio
// that holds from one machine to the next.
package measure

import (
	"fmt"
	"slices"
	"time"
)

// A Row is one measurement and its verdict.
type Row struct {
	Work string
	// Baseline names what Base measured. It is empty when the target is absolute.
	Baseline  string
	Got, Base float64
	Unit      string
	Target    string
	Met       bool
}

// SideBySide is Compare for work that is timed from its start to its end.
func SideBySide(rounds int, work, baseline func() error) (got, base time.Duration, err error) {
	return Compare(rounds, Whole(work), Whole(baseline))
}

// A Trial does some work, and says how long the part that counts took.
type Trial func() (time.Duration, error)

// Whole is a Trial in which all of work counts.
func Whole(work func() error) Trial {
	return func() (time.Duration, error) {
		start := time.Now()
		err := work()
		return time.Since(start), err
	}
}

// Compare returns the median time of work and of baseline. They take turns at
// going first, so that a busy spell weighs on both, and one round that is not
// counted warms the caches.
func Compare(rounds int, work, baseline Trial) (got, base time.Duration, err error) {
	sides := [2]Trial{work, baseline}
	var times [2][]time.Duration
	for round := range rounds + 1 {
		for turn := range sides {
			side := (round + turn) % len(sides)
			took, err := sides[side]()
			if err != nil {
				return 0, 0, err
			}
			if round > 0 {
				times[side] = append(times[side], took)
			}
		}
	}
	return Median(times[0]), Median(times[1]), nil
}

// Median returns the middle of times, or 0 if there are none.
func Median(times []time.Duration) time.Duration {
	if len(times) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Millis is a duration in the unit of a timed Row.
func Millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// Ratio judges work that may take at most limit times as long as its baseline.
func Ratio(work, baseline string, got, base time.Duration, limit float64) Row {
	return Row{
		Work: work, Baseline: baseline, Got: Millis(got), Base: Millis(base), Unit: "ms",
		Target: fmt.Sprintf("at most %g times", limit), Met: float64(got) <= limit*float64(base),
	}
}
