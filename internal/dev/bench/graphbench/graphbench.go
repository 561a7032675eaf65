// Package graphbench measures the code graph on Go's own net tree, and on one ten times larger.
package graphbench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/astgrep"
	"github.com/git-omh/git-omh/internal/pod/npm"
)

// Run measures the git-omh at binary.
func Run(ctx context.Context, binary string) ([]measure.Row, error) {
	dir, err := os.MkdirTemp("", "omh-graphbench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program, err := astgrep.Ensure(ctx, npm.Installer{Cache: filepath.Join(dir, "cache")}, runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	net, err := netTree(ctx)
	if err != nil {
		return nil, err
	}

	var rows []measure.Row
	for _, size := range []struct{ copies, rounds int }{{1, 9}, {10, 3}} {
		root := filepath.Join(dir, fmt.Sprint(size.copies))
		b := bench{
			binary: binary,
			label:  fmt.Sprintf("net ×%d", size.copies),
			rounds: size.rounds,
			Places: graph.Places{
				Project: root + "/project", Shared: root + "/shared", Overlay: root + "/overlay", ASTGrep: program,
			},
		}
		if err := copyTree(net, b.Project, size.copies); err != nil {
			return nil, err
		}
		speed, err := b.speed(ctx)
		if err != nil {
			return nil, err
		}
		rows = append(rows, speed...)
	}
	// This comes last because type checking swells this process, and the peak
	// memory that Linux reports for a child starts from its parent's.
	quality, err := accuracy(ctx, net, graph.Stored{Places: graph.Places{Shared: filepath.Join(dir, "1", "shared")}})
	return append(rows, quality...), err
}
