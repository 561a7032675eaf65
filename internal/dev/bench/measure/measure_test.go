package measure

import (
	"strings"
	"testing"
	"time"
)

func TestSidesTakeTurnsAtGoingFirst(t *testing.T) {
	order := ""
	side := func(name string) func() error {
		return func() error { order += name; return nil }
	}
	if _, _, err := SideBySide(2, side("w"), side("b")); err != nil || order != "wbbwwb" {
		t.Errorf("order %q, error %v", order, err)
	}
}

func TestMedianIgnoresAnOutlier(t *testing.T) {
	if got := Median([]time.Duration{900, 2, 4, 1}); got != 3 {
		t.Errorf("median %d, want 3", got)
	}
}

func TestTableShowsRatioAndVerdict(t *testing.T) {
	var out strings.Builder
	err := Print(&out, []Row{
		Ratio("launch", "run", 3*time.Millisecond, time.Millisecond, 2.5),
		{Work: "memory", Got: 20, Unit: "MB", Target: "under 64 MB", Met: true},
	})
	want := `WORK    GOT       BASELINE  BASE     RATIO  TARGET             VERDICT
launch  3.00 ms   run       1.00 ms  3.00   at most 2.5 times  MISSED
memory  20.00 MB  -         -        -      under 64 MB        met
`
	if err != nil || out.String() != want {
		t.Errorf("error %v, table:\n%s", err, out.String())
	}
}
