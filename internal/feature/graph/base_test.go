package graph_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/graphtest"
)

func TestTheHostGivesABaseThatNoLayerHasParsed(t *testing.T) {
	places := graphtest.New(t, shop+"-- .gitignore --\nignored.go\n-- ignored.go --\n-- new.py --\n")
	original, err := os.ReadFile(filepath.Join(places.Project, "cart/cart.go"))
	must(t, err)
	changeShop(t, places)
	pod, host := live(t, places), graph.Stored{Places: places}
	holds(t, ask(t, pod, "detect_changes", ""), "No indexed symbol has changed")

	now, _, err := host.Scan()
	must(t, err)
	must(t, host.WriteBase(now, []graph.Original{
		{Path: "cart/cart.go", Content: original},
		{Path: "new.py", Absent: true},
		{Path: "ignored.go", Content: []byte("package main\n")},
		{Path: "vendor/gone.go", Content: []byte("package gone\n"), Deleted: true},
		{Path: "gone.rb", Content: []byte("def gone; end\n"), Deleted: true},
	}))
	for _, source := range []graph.Source{pod, host} {
		holds(t, ask(t, source, "detect_changes", ""), "6 changes", shopChanges, "added file new.py", "removed function gone")
	}
	if host.Owes() {
		t.Error("the sources are kept after they were parsed")
	}
}
