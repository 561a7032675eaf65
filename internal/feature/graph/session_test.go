package graph_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/graphtest"
)

const shop = `
-- go.mod --
module shop
-- main.go --
package main

import "shop/cart"

func main() {
	cart.Total()
}
-- cart/cart.go --
package cart

// Total adds up.
func Total() int {
	return tax() + fee()
}

func tax() int { return fee() }

func fee() int { return 2 }
`

func live(t *testing.T, places graph.Places) *graph.Live {
	t.Helper()
	l := graph.NewLive(places)
	t.Cleanup(l.Close)
	return l
}

func ask(t *testing.T, source graph.Source, tool, arg string) string {
	t.Helper()
	text, err := graph.Query(t.Context(), source, tool, arg)
	if err != nil {
		t.Fatalf("%s %s: %v", tool, arg, err)
	}
	return text
}

func refused(t *testing.T, source graph.Source, tool, arg string) string {
	t.Helper()
	text, err := graph.Query(t.Context(), source, tool, arg)
	if err == nil {
		t.Fatalf("%s %s answered %q", tool, arg, text)
	}
	return err.Error()
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func replace(t *testing.T, places graph.Places, name string, pairs ...string) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(places.Project, name))
	must(t, err)
	graphtest.Write(t, places.Project, name, strings.NewReplacer(pairs...).Replace(string(content)))
}

func parses(t *testing.T, layer string) []string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(layer, "parses-*", "*"))
	must(t, err)
	return found
}
