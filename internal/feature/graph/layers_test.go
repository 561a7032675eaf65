package graph_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/graphtest"
)

func TestASessionStartsWarmAndWritesOnlyItsOverlay(t *testing.T) {
	places := graphtest.New(t, shop)
	must(t, graph.Index(t.Context(), places))

	withoutParser := places
	withoutParser.ASTGrep = filepath.Join(t.TempDir(), "absent")
	holds(t, ask(t, live(t, withoutParser), "search_graph", "tax"), "cart/cart.go")

	changeShop(t, places)
	holds(t, ask(t, live(t, places), "search_graph", "duty"), "cart/cart.go")
	if shared, own := parses(t, places.Shared), parses(t, places.Overlay); len(shared) != 2 || len(own) != 1 {
		t.Errorf("shared has %v, and the overlay %v", shared, own)
	}
	other := graph.Stored{Places: graph.Places{Shared: places.Shared, Overlay: t.TempDir()}}
	holds(t, ask(t, other, "search_graph", "duty"), "No symbol matches")
}

func TestTheIndexerForgetsOnlyOldUnusedParses(t *testing.T) {
	places := graphtest.New(t, shop)
	must(t, graph.Index(t.Context(), places))
	changeShop(t, places)
	must(t, graph.Index(t.Context(), places))
	if kept := parses(t, places.Shared); len(kept) != 3 {
		t.Fatalf("want the earlier parse kept, got %v", kept)
	}
	for _, parse := range parses(t, places.Shared) {
		must(t, os.Chtimes(parse, time.Time{}, time.Now().AddDate(0, -2, 0)))
	}
	must(t, graph.Index(t.Context(), places))
	if kept := parses(t, places.Shared); len(kept) != 2 {
		t.Errorf("want the two parses in use, got %v", kept)
	}
}

func TestWhatIsLeftOutIsCounted(t *testing.T) {
	places := graphtest.New(t, shop+`
-- .gitignore --
build/
*.gen.go
-- cart/.gitignore --
!kept.gen.go
-- cart/kept.gen.go --
package cart
-- dropped.gen.go --
-- build/out.js --
-- node_modules/x/index.js --
-- vendor/y/y.go --
-- app/A.scala --
-- app/B.scala --
-- README.md --
-- sgconfig.yml --
not: [valid
-- .ignore --
*
`)
	graphtest.Write(t, places.Project, "big.c", strings.Repeat("int x;\n", 200_000))
	graphtest.Write(t, places.Project, "bundle.js", strings.Repeat("f();", 2000))
	graphtest.Write(t, places.Project, "latin1.py", "# caf\xe9\r\ndef old():\r\n    pass\r\n")
	must(t, os.Symlink("main.go", filepath.Join(places.Project, "link.go")))
	must(t, syscall.Mkfifo(filepath.Join(places.Project, "pipe.go"), 0o644))

	same(t, ask(t, live(t, places), "index_repository", ""), `4 files and 5 symbols in 2 modules: Go (3), Python (1)
Not indexed: Scala (2), C, over 1 MiB (1), Go, vendored (1), JavaScript, minified (1)
`)
}

func TestADamagedParseIsMadeAgain(t *testing.T) {
	places := graphtest.New(t, shop)
	must(t, graph.Refresh(t.Context(), places))
	for _, parse := range parses(t, places.Overlay) {
		must(t, os.Truncate(parse, 20))
	}
	holds(t, ask(t, graph.Stored{Places: places}, "get_architecture", ""), "not parsed yet (2)")
	holds(t, ask(t, live(t, places), "search_graph", "tax"), "cart/cart.go")
}

func TestTheHostDoesNotBelieveAnOverlay(t *testing.T) {
	places := graphtest.New(t, shop)
	must(t, graph.Index(t.Context(), places))
	tree := filepath.Join(places.Overlay, "tree.json")
	sound, err := os.ReadFile(filepath.Join(places.Shared, "tree.json"))
	must(t, err)
	write := func(content string) error { return os.WriteFile(tree, []byte(content), 0o644) }
	for name, plant := range map[string]func() error{
		"a link out":    func() error { return os.Symlink(filepath.Join(places.Shared, "tree.json"), tree) },
		"a FIFO":        func() error { return syscall.Mkfifo(tree, 0o644) },
		"a huge file":   func() error { return errors.Join(write(""), os.Truncate(tree, 1<<30)) },
		"a path out":    func() error { return write(strings.Replace(string(sound), "main.go", "../main.go", 1)) },
		"a path as key": func() error { return write(strings.Replace(string(sound), `"hash":"`, `"hash":"../`, 1)) },
	} {
		must(t, errors.Join(os.RemoveAll(tree), plant()))
		if _, err := (graph.Stored{Places: places}).Graph(t.Context()); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestOrientIsSilentWithoutAGraph(t *testing.T) {
	places := graphtest.New(t, shop)
	same(t, graph.Orient(places), "")
	if _, err := (graph.Stored{Places: places}).Graph(t.Context()); !errors.Is(err, graph.ErrNoIndex) {
		t.Errorf("want ErrNoIndex, got %v", err)
	}
	must(t, graph.Index(t.Context(), places))
	holds(t, graph.Orient(places), "2 files and 4 symbols")
	for _, parse := range parses(t, places.Shared) {
		must(t, os.WriteFile(parse, []byte("broken"), 0o644))
	}
	same(t, graph.Orient(places), "")
}

func TestTheKeptOrientationServesOnlyTheSameFiles(t *testing.T) {
	places := graphtest.New(t, shop)
	must(t, graph.Index(t.Context(), places))
	must(t, graph.Stored{Places: places}.KeepOrientation())
	linked := graph.Orient(places)

	// With no parse left, nothing can be linked.
	for _, parse := range parses(t, places.Shared) {
		must(t, os.Remove(parse))
	}
	holds(t, linked, "2 files and 4 symbols")
	same(t, graph.Orient(places), linked)

	graphtest.Write(t, places.Project, "new.py", "def added(): pass\n")
	must(t, graph.Refresh(t.Context(), places))
	holds(t, graph.Orient(places), "3 files and 5 symbols")
}

func TestHooksSucceedWhenTheGraphIsBroken(t *testing.T) {
	places := graphtest.New(t, shop)
	places.ASTGrep = filepath.Join(t.TempDir(), "absent")
	for _, pair := range places.Env() {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	for verb, want := range map[string]int{"orient": 0, "refresh": 0, "index": 1, "dance": 2} {
		if got := graph.Main([]string{verb}); got != want {
			t.Errorf("%s ended with %d, want %d", verb, got, want)
		}
	}
}
