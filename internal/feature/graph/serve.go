package graph

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/internal/notice"
)

// patience is how long a tool call waits for indexing before it says so.
const patience = 5 * time.Second

// headStart is how long indexing leaves the processors to a harness that is starting. No model asks sooner.
const headStart = time.Second

// A tool is one question, which MCP and the command line ask alike.
type tool struct {
	name     string
	register func(lifetime context.Context, server *mcp.Server, source Source)
	query    func(ctx context.Context, source Source, arg string) (string, error)
}

// newTool takes the tool's work, and how to make its arguments from one word of a command line.
func newTool[Args any](
	name, description string, run func(context.Context, Source, Args) (string, error), from func(string) Args,
) tool {
	register := func(lifetime context.Context, server *mcp.Server, source Source) {
		spec := &mcp.Tool{
			Name:        name,
			Description: description,
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)},
		}
		mcp.AddTool(
			server,
			spec,
			func(ctx context.Context, _ *mcp.CallToolRequest, args Args) (*mcp.CallToolResult, any, error) {
				// The work outlives a call that gives up on it, so the next call finds it done.
				return within(ctx, patience, func() (string, error) { return run(lifetime, source, args) }), nil, nil
			},
		)
	}
	query := func(ctx context.Context, source Source, arg string) (string, error) {
		if !strings.HasPrefix(arg, "{") {
			return run(ctx, source, from(arg))
		}
		var args Args
		decoder := json.NewDecoder(strings.NewReader(arg))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&args); err != nil {
			return "", notice.Usagef("arguments of %s: %w", name, err)
		}
		return run(ctx, source, args)
	}
	return tool{name, register, query}
}

func within(ctx context.Context, limit time.Duration, work func() (string, error)) *mcp.CallToolResult {
	done := make(chan *mcp.CallToolResult, 1)
	go func() { done <- result(work()) }()
	select {
	case r := <-done:
		return r
	case <-ctx.Done():
		return result("", ctx.Err())
	case <-time.After(limit):
		return result("",
			errors.New("the project is still being indexed; search and read files for now, and ask again later"))
	}
}

func result(text string, err error) *mcp.CallToolResult {
	if err != nil {
		text = strings.TrimSpace(err.Error() + "\n" + notice.HintOf(err))
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: err != nil}
}

// Serve answers over MCP until the client leaves. Indexing starts beside it.
func Serve(ctx context.Context, source Source, transport mcp.Transport) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	indexing := time.AfterFunc(headStart, func() { _, _ = source.Graph(ctx) }) // a tool call tries again, and reports it
	defer indexing.Stop()

	server := mcp.NewServer(&mcp.Implementation{Name: "codegraph", Version: "1"}, nil)
	for _, t := range tools() {
		t.register(ctx, server, source)
	}
	return server.Run(ctx, transport)
}

// Tools lists the names of the tools.
func Tools() []string {
	var names []string
	for _, t := range tools() {
		names = append(names, t.name)
	}
	return names
}

// Query gives the answer that a tool gives over MCP. arg is its main argument,
// or all of them as a JSON object.
func Query(ctx context.Context, source Source, name, arg string) (string, error) {
	for _, t := range tools() {
		if t.name == name {
			return t.query(ctx, source, arg)
		}
	}
	return "", notice.Usagef("unknown tool %q", name).Hinting("use one of %s", strings.Join(Tools(), ", "))
}
