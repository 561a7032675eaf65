package graphbench

import (
	"context"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/feature/graph"
)

// A place is where a function is declared. Line 0 is a file's top level.
type place struct {
	file string
	line int
}

type edge struct{ from, to place }

// accuracy compares the graph's certain edges with the calls that go/types
// resolves within the tree, in the files that build on this platform, tests
// included. An ambiguous edge counts as missed.
func accuracy(ctx context.Context, net string, index graph.Stored) ([]measure.Row, error) {
	truth, checked, err := typedEdges(ctx, net)
	if err != nil {
		return nil, err
	}
	g, err := index.Graph(ctx)
	if err != nil {
		return nil, err
	}
	var claimed, right float64
	for _, file := range g.Files {
		name := strings.TrimPrefix(file.Path, "net0/")
		for i, symbol := range file.Symbols {
			from := place{name, int(symbol.Line)}
			if i == 0 {
				from.line = 0
			}
			for _, call := range symbol.Calls {
				if call.Ambiguous || !checked[name] {
					continue
				}
				claimed++
				if to := call.To[0]; truth[edge{from, place{strings.TrimPrefix(to.File.Path, "net0/"), int(to.Line)}}] {
					right++
				}
			}
		}
	}
	precision, recall := 100*right/claimed, 100*right/float64(len(truth))
	return []measure.Row{
		{Work: "graph: precision of Go calls against go/types", Got: precision, Unit: "%", Target: "at least 95%", Met: precision >= 95},
		{Work: "graph: recall of Go calls against go/types", Got: recall, Unit: "%", Target: "at least 80%", Met: recall >= 80},
	}, nil
}

func typedEdges(ctx context.Context, net string) (edges map[edge]bool, checked map[string]bool, err error) {
	files := token.NewFileSet()
	loaded, err := packages.Load(&packages.Config{
		Context: ctx, Dir: net, Fset: files, Tests: true, Env: append(os.Environ(), "CGO_ENABLED=0"),
		// Checking dependencies from source is quicker than compiling them for their export data.
		Mode: packages.LoadAllSyntax,
	}, "net/...")
	if err != nil {
		return nil, nil, err
	}
	locate := func(pos token.Pos) (place, bool) {
		position := files.Position(pos)
		name, inTree := strings.CutPrefix(position.Filename, net+"/")
		return place{name, position.Line}, inTree
	}
	edges, checked = map[edge]bool{}, map[string]bool{}
	for _, pkg := range loaded {
		for _, file := range pkg.Syntax {
			for _, declaration := range file.Decls {
				from, inTree := locate(declaration.Pos())
				if !inTree {
					continue
				}
				checked[from.file] = true
				if _, isFunction := declaration.(*ast.FuncDecl); !isFunction {
					from.line = 0
				}
				for node := range ast.Preorder(declaration) {
					if callee := calleeOf(pkg.TypesInfo, node); callee != nil {
						if to, inTree := locate(callee.Pos()); inTree {
							edges[edge{from, to}] = true
						}
					}
				}
			}
		}
	}
	if len(edges) == 0 {
		return nil, nil, errors.New("go/types found no calls in " + net)
	}
	return edges, checked, nil
}

func calleeOf(info *types.Info, node ast.Node) *types.Func {
	call, isCall := node.(*ast.CallExpr)
	if !isCall {
		return nil
	}
	function, _ := typeutil.Callee(info, call).(*types.Func)
	return function
}
