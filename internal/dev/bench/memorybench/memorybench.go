// Package memorybench times recall as a harness meets it: over MCP, from the built binary.
package memorybench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/feature/memory"
)

const (
	notes  = 10_000
	rounds = 31
	target = 20 * time.Millisecond
)

// Run measures recall in a quiet store, and straight after another session's write.
func Run(ctx context.Context, binary string) ([]measure.Row, error) {
	dir, err := os.MkdirTemp("", "omh-memorybench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	options := memory.Options{Dir: filepath.Join(dir, "notes"), Project: dir, Session: "bench"}
	other, err := memory.Open(options)
	if err != nil {
		return nil, err
	}
	defer other.Close()

	// Words are as uneven as in prose, so a query's common ones match most notes.
	vocabulary := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 2, 20_000)
	for i := range notes {
		if _, err := other.Remember(fmt.Sprint("fact/n", i), words(vocabulary, 60), nil); err != nil {
			return nil, err
		}
	}

	server := exec.CommandContext(ctx, binary, "guest", "memory")
	server.Env = options.Environ()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).
		Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()

	var quiet, afterWrite []time.Duration
	for round := range rounds {
		took, err := recall(ctx, session, "w0 "+words(vocabulary, 4), "## fact/")
		if err != nil {
			return nil, err
		}
		quiet = append(quiet, took)

		rare := fmt.Sprint("rare", round)
		if _, err := other.Remember("fact/"+rare, words(vocabulary, 60), nil); err != nil {
			return nil, err
		}
		if took, err = recall(ctx, session, "w0 "+rare, "## fact/"+rare); err != nil {
			return nil, err
		}
		afterWrite = append(afterWrite, took)
	}
	return []measure.Row{
		row("recall over 10,000 notes", quiet),
		row("recall after another session's write", afterWrite),
	}, nil
}

func words(vocabulary *rand.Zipf, count int) string {
	var text strings.Builder
	for range count {
		fmt.Fprintf(&text, "w%d ", vocabulary.Uint64())
	}
	return text.String()
}

// recall times one call, and checks that the answer starts with want.
func recall(ctx context.Context, session *mcp.ClientSession, query, want string) (time.Duration, error) {
	start := time.Now()
	result, err := session.CallTool(ctx,
		&mcp.CallToolParams{Name: "recall", Arguments: map[string]string{"query": query}})
	took := time.Since(start)
	if err != nil {
		return 0, err
	}
	if answer, ok := result.Content[0].(*mcp.TextContent); !ok || !strings.HasPrefix(answer.Text, want) {
		return 0, fmt.Errorf("recall of %q did not start with %q", query, want)
	}
	return took, nil
}

func row(work string, times []time.Duration) measure.Row {
	median := measure.Median(times)
	return measure.Row{
		Work:   work,
		Got:    measure.Millis(median),
		Unit:   "ms",
		Target: fmt.Sprintf("under %v", target),
		Met:    median < target,
	}
}
