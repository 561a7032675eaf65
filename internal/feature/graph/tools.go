package graph

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/answer"
	"github.com/git-omh/git-omh/internal/feature/graph/cypher"
	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/store"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Source is what the tools answer from: Live in a pod, Stored on the host.
type Source interface {
	Graph(ctx context.Context) (*link.Graph, error)
	Reindex(ctx context.Context) (*link.Graph, error)
	Changes(ctx context.Context, g *link.Graph, revision string) ([]link.Change, error)
	project() string
}

func tools() []tool {
	return []tool{
		newTool("get_architecture", "Modules and their dependencies, entry points and the most called symbols.",
			architecture, func(arg string) architectureArgs { return architectureArgs{Path: arg} }),
		newTool("search_graph",
			"Find functions, methods and types by name, with their files and lines. A path alone outlines a file.",
			search, func(arg string) answer.Search { return answer.Search{Query: arg} }),
		newTool("get_code_snippet", "The current source of one symbol, without the rest of its file.",
			snippet, func(arg string) snippetArgs { return snippetArgs{Symbol: arg} }),
		newTool("trace_path", "Who calls a symbol, what it calls, or the chain of calls from it to another.",
			trace, traceFrom),
		newTool("query_graph", queryDescription, query, func(arg string) queryArgs { return queryArgs{Query: arg} }),
		newTool("detect_changes", "The symbols changed in this session or since a git revision, and who calls them.",
			changes, func(arg string) changesArgs { return changesArgs{Since: arg} }),
		newTool("index_repository",
			"Rescan the project and say what is indexed. The other tools notice edits by themselves.", reindex,
			func(string) struct{} { return struct{}{} }),
	}
}

// relative takes a path as an agent may spell it to the graph's own spelling.
func relative(source Source, name string) string {
	if root := source.project(); root != "" && link.Within(name, root) {
		name = "." + strings.TrimPrefix(name, root)
	}
	return path.Clean(name)
}

type architectureArgs struct {
	Path string `json:"path,omitempty" jsonschema:"only within this folder"`
}

func architecture(ctx context.Context, source Source, args architectureArgs) (string, error) {
	g, err := source.Graph(ctx)
	if err != nil {
		return "", err
	}
	return answer.Architecture(g, relative(source, args.Path)), nil
}

func search(ctx context.Context, source Source, args answer.Search) (string, error) {
	g, err := source.Graph(ctx)
	if err != nil {
		return "", err
	}
	args.Path = relative(source, args.Path)
	return args.Answer(g)
}

type snippetArgs struct {
	Symbol string `json:"symbol" jsonschema:"NAME, TYPE.NAME, PATH:NAME or PATH:LINE"`
}

// snippet shows only content whose hash is the one that the symbol's lines came from.
func snippet(ctx context.Context, source Source, args snippetArgs) (string, error) {
	project, err := os.OpenRoot(source.project())
	if err != nil {
		return "", err
	}
	defer project.Close()
	var file *link.File
	for _, graph := range []func(context.Context) (*link.Graph, error){source.Graph, source.Reindex} {
		g, err := graph(ctx)
		if err != nil && file != nil {
			break
		} else if err != nil {
			return "", err
		}
		symbol, err := answer.One(g, relative(source, args.Symbol))
		if err != nil {
			return "", err
		}
		file = symbol.File
		content, err := textfile.ReadRawIn(project, file.Path, file.Path)
		if err == nil && store.Hash(file.Language, content) == file.Hash {
			return answer.Snippet(symbol, content), nil
		}
	}
	return "", notice.Errorf("changed since it was indexed").
		At(notice.EscapeLine(file.Path), 0).
		Hinting("read the file itself")
}

// traceFrom reads "SYMBOL" or "FROM -> TO".
func traceFrom(arg string) answer.Trace {
	from, to, _ := strings.Cut(arg, "->")
	return answer.Trace{Symbol: strings.TrimSpace(from), To: strings.TrimSpace(to)}
}

func trace(ctx context.Context, source Source, args answer.Trace) (string, error) {
	g, err := source.Graph(ctx)
	if err != nil {
		return "", err
	}
	args.Symbol = relative(source, args.Symbol)
	if args.To != "" {
		args.To = relative(source, args.To)
	}
	return args.Answer(g)
}

const queryDescription = "Read-only Cypher, for what the other tools don't answer: " +
	"MATCH, WHERE, RETURN, count, DISTINCT, ORDER BY, LIMIT. " +
	"Labels: File, Module, Type, Interface, Function, Method. " +
	"Edges: CALLS, MAY_CALL (ambiguous), CONTAINS, IMPORTS, with bounds such as *1..3. " +
	"Properties: name, qualified, kind, path, folder, language, line, lines, test."

type queryArgs struct {
	Query string `json:"query"`
}

func query(ctx context.Context, source Source, args queryArgs) (string, error) {
	parsed, err := cypher.Parse(args.Query)
	if err != nil {
		return "", err
	}
	g, err := source.Graph(ctx)
	if err != nil {
		return "", err
	}
	table, err := parsed.Run(ctx, g)
	if err != nil {
		return "", err
	}
	return answer.Table(g, table), nil
}

type changesArgs struct {
	Since string `json:"since,omitempty" jsonschema:"a git revision; the start of the session unless set"`
	Path  string `json:"path,omitempty" jsonschema:"only within this folder or file"`
}

func changes(ctx context.Context, source Source, args changesArgs) (string, error) {
	g, err := source.Graph(ctx)
	if err != nil {
		return "", err
	}
	found, err := source.Changes(ctx, g, args.Since)
	if err != nil {
		return "", err
	}
	dir := relative(source, args.Path)
	found = slices.DeleteFunc(found, func(c link.Change) bool { return !link.Within(c.File.Path, dir) })
	return answer.Changes(g, found, cmp.Or(args.Since, "the session began")), nil
}

func reindex(ctx context.Context, source Source, _ struct{}) (string, error) {
	g, err := source.Reindex(ctx)
	if err != nil {
		return "", err
	}
	return answer.Summary(g), nil
}
