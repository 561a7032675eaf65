package link_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/graphtest"
	"github.com/git-omh/git-omh/internal/feature/graph/link"
)

var update = flag.Bool("update", false, "rewrite the graph at the top of each sample")

// Each sample is a small project, headed by the whole of its graph.
func TestLanguages(t *testing.T) {
	samples, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(samples) != 15 {
		t.Fatalf("want a sample for each of 15 languages, got %v, %v", samples, err)
	}
	for _, sample := range samples {
		t.Run(filepath.Base(sample), func(t *testing.T) {
			archive, err := txtar.ParseFile(sample)
			if err != nil {
				t.Fatal(err)
			}
			live := graph.NewLive(graphtest.New(t, string(txtar.Format(archive))))
			defer live.Close()
			g, err := live.Graph(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			got := render(g)
			if *update {
				archive.Comment = []byte(got)
				if err := os.WriteFile(sample, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if got != string(archive.Comment) {
				t.Errorf("got:\n%s\nwant:\n%s", got, archive.Comment)
			}
		})
	}
}

func render(g *link.Graph) string {
	var out strings.Builder
	for _, file := range g.Files {
		for i, symbol := range file.Symbols {
			if i > 0 {
				fmt.Fprintf(&out, "  %s %s %d-%d", symbol.Kind, symbol.Qualified, symbol.Line, symbol.End)
			} else {
				out.WriteString(file.Path)
				if file.Unit.Entry {
					out.WriteString(" (entry)")
				}
				for _, imported := range file.Imports {
					out.WriteString(" +" + imported.Path)
				}
			}
			for _, call := range symbol.Calls {
				var targets []string
				for _, target := range call.To {
					targets = append(targets, target.Qualified)
				}
				arrow := " -> "
				if call.Ambiguous {
					arrow = " ?> "
				}
				out.WriteString(arrow + strings.Join(targets, "|"))
			}
			out.WriteString("\n")
		}
	}
	return out.String()
}
