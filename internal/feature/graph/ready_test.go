package graph_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/graphtest"
)

func TestHooksAreToldOfAGraphOnlyWhileItWorks(t *testing.T) {
	places := graphtest.New(t, "-- README.md --\nWords.\n")
	expect := func(when string, places graph.Places, want bool) {
		t.Helper()
		refreshErr := graph.Refresh(t.Context(), places)
		if _, err := os.Stat(filepath.Join(places.Overlay, "ready")); (err == nil) != want {
			t.Errorf("%s: the mark is there: %v, want %v; the refresh said %v", when, err == nil, want, refreshErr)
		}
	}
	expect("with no source", places, false)
	graphtest.Write(t, places.Project, "a.go", "package a\n")
	expect("with a source", places, true)

	broken := places
	broken.ASTGrep = filepath.Join(t.TempDir(), "absent")
	graphtest.Write(t, places.Project, "b.go", "package a\n\nfunc b() {}\n")
	expect("with no parser", broken, false)
	expect("with the parser back", places, true)
}
