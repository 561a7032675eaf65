// Package scopedbench times the search for scoped sources.
package scopedbench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/workspace/scoped"
)

const (
	repositories = 500
	rounds       = 11
	target       = 100 * time.Millisecond
)

// Run measures the worst case, in which every repository has a source. The search is
// a step of a launch and not a command, so it is called directly.
func Run(ctx context.Context, _ string) ([]measure.Row, error) {
	root, err := os.MkdirTemp("", "omh-scopedbench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(root)
	for i := range repositories {
		dir := filepath.Join(root, fmt.Sprint("org", i%20), fmt.Sprint("repo", i))
		if err := checkout(dir, []string{"work", "private"}[i%2]); err != nil {
			return nil, err
		}
	}

	var times []time.Duration
	for range rounds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		start := time.Now()
		result := scoped.Discover(scoped.Machine{Roots: []string{root}, Scopes: scoped.Tags{"work"}})
		times = append(times, time.Since(start))
		if len(result.In) != repositories/2 || len(result.Out) != repositories/2 {
			return nil, fmt.Errorf("found %d sources in scope and %d out", len(result.In), len(result.Out))
		}
	}
	median := measure.Median(times)
	return []measure.Row{{
		Work: fmt.Sprintf("search %d repositories for rules", repositories),
		Got:  measure.Millis(median), Unit: "ms", Target: fmt.Sprintf("under %v", target), Met: median < target,
	}}, nil
}

func checkout(dir, scope string) error {
	for _, folder := range []string{".git/objects", "src/app", "docs"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o755); err != nil {
			return err
		}
	}
	text := "---\nscopes: [" + scope + "]\n---\n" + strings.Repeat("Run the whole suite before every commit.\n", 50)
	return os.WriteFile(filepath.Join(dir, scoped.FileName), []byte(text), 0o644)
}
