// Package graphtest makes projects for tests of the code graph, with the real ast-grep.
package graphtest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/astgrep"
	"github.com/git-omh/git-omh/internal/pod/npm"
)

// New writes the files of a txtar archive as a project, and gives it two empty layers.
func New(t testing.TB, archive string) graph.Places {
	t.Helper()
	installer := npm.Installer{Cache: filepath.Join(podtest.CacheHome(t), "omh")}
	program, err := astgrep.Ensure(t.Context(), installer, runtime.GOARCH)
	if err != nil {
		t.Fatal(err)
	}
	places := graph.Places{Project: t.TempDir(), Shared: t.TempDir(), Overlay: t.TempDir(), ASTGrep: program}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		Write(t, places.Project, file.Name, string(file.Data))
	}
	return places
}

// Write puts a file below dir.
func Write(t testing.TB, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}
