package main

import (
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/podtest"
)

func TestTheDemoShowsTheNoticesAndTheAgentsChange(t *testing.T) {
	podtest.Slow(t, "needs a pod")
	var out strings.Builder
	if err := show(t.Context(), podtest.Binary(t), &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, want := range []string{"the hook test is new", "not selected here: rules python-style", `+echo "Hello, $1!"`, "landed s01 on main", "\nHello, Ada!\n"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}
