package graphbench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/feature/graph"
)

const (
	queryTarget  = 10 * time.Millisecond
	memoryTarget = 300 // MB
)

type bench struct {
	graph.Places
	binary, label string
	rounds        int
	// peak is the most memory that any process has held, in MB.
	peak float64
}

func (b *bench) speed(ctx context.Context) ([]measure.Row, error) {
	index := func() error { return errors.Join(os.RemoveAll(b.Shared), b.guest(ctx, "index")) }
	parse := func() error {
		// A rule that matches next to nothing leaves ast-grep only the parsing.
		const rule = "{id: none, language: go, rule: {kind: goto_statement}}"
		return exec.CommandContext(ctx, b.ASTGrep, "scan", "--format=github", "--inline-rules="+rule, b.Project).Run()
	}
	cold, parsing, err := measure.SideBySide(b.rounds, index, parse)
	if err != nil {
		return nil, err
	}
	refresh, err := median(7, func() error { return errors.Join(edit(b.Project), b.guest(ctx, "refresh")) })
	if err != nil {
		return nil, err
	}
	catchUp, query, err := b.serve(ctx)
	if err != nil {
		return nil, err
	}
	return []measure.Row{
		measure.Ratio("graph: cold index, "+b.label, "ast-grep parsing alone", cold, parsing, 1.5),
		measure.Ratio("graph: refresh after one edit, "+b.label, "cold index", refresh, cold, 0.1),
		measure.Ratio("graph: first answer after one edit, "+b.label, "cold index", catchUp, cold, 0.1),
		{Work: "graph: slowest kind of query, " + b.label, Got: measure.Millis(query), Unit: "ms", Target: "under 10 ms", Met: query < queryTarget},
		{Work: "graph: peak memory, " + b.label, Got: b.peak, Unit: "MB", Target: "under 300 MB", Met: b.peak < memoryTarget},
	}, nil
}

// serve times answers as a harness gets them: over MCP, from the running server.
func (b *bench) serve(ctx context.Context) (catchUp, slowest time.Duration, err error) {
	cmd := b.command(ctx, "serve")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).
		Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		return 0, 0, err
	}
	defer func() {
		session.Close()
		b.note(cmd)
	}()
	ask := func(tool string, args map[string]string) func() error {
		return func() error {
			result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
			if err == nil {
				if text, ok := result.Content[0].(*mcp.TextContent); ok && result.IsError {
					return fmt.Errorf("%s: %s", tool, text.Text)
				}
			}
			return err
		}
	}
	const serve = "net0/http/server.go:Server.Serve"
	snippet := ask("get_code_snippet", map[string]string{"symbol": serve})
	if catchUp, err = median(7, func() error { return errors.Join(edit(b.Project), snippet()) }); err != nil {
		return 0, 0, err
	}
	for _, query := range []func() error{
		snippet,
		ask("get_architecture", map[string]string{}),
		ask("search_graph", map[string]string{"query": "read request"}),
		ask("trace_path", map[string]string{"symbol": "net0/net.go:conn.Close"}),
		ask("trace_path", map[string]string{"symbol": serve, "to": "net0/http/request.go:readRequest"}),
		ask("detect_changes", map[string]string{}),
	} {
		took, err := median(21, query)
		if err != nil {
			return 0, 0, err
		}
		slowest = max(slowest, took)
	}
	return catchUp, slowest, nil
}

func (b *bench) command(ctx context.Context, verb string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.binary, "guest", "graph", verb)
	cmd.Env, cmd.Stderr = b.Env(), os.Stderr
	return cmd
}

func (b *bench) guest(ctx context.Context, verb string) error {
	cmd := b.command(ctx, verb)
	defer b.note(cmd)
	return cmd.Run()
}

// note records the memory of a command that has ended, or of its largest child.
func (b *bench) note(cmd *exec.Cmd) {
	if cmd.ProcessState == nil {
		return
	}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		b.peak = max(b.peak, float64(usage.Maxrss)/1000)
	}
}

// median leaves out a first round, which warms up.
func median(rounds int, work func() error) (time.Duration, error) {
	var times []time.Duration
	for range rounds + 1 {
		start := time.Now()
		if err := work(); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	return measure.Median(times[1:]), nil
}
