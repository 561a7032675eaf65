package graph

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/internal/notice"
)

const (
	// orientLimit is the longest that a session's start waits for a large worktree to be scanned.
	orientLimit = 2 * time.Second
	// refreshLimit is the longest that a turn's end waits. What is parsed by then stays parsed.
	refreshLimit = 3 * time.Second
)

// Main runs "git-omh guest graph ARGS", and returns the exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	verb, places := "", placesFromEnv()
	if len(args) > 0 {
		verb = args[0]
	}
	err := run(ctx, places, verb, args[min(1, len(args)):])
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "omh:", notice.Escape(err.Error()))
	if hint := notice.HintOf(err); hint != "" {
		fmt.Fprintln(os.Stderr, "omh: hint:", hint)
	}
	if failure, ok := errors.AsType[*notice.Error](err); ok && failure.Usage {
		return 2
	}
	return 1
}

func run(ctx context.Context, places Places, verb string, args []string) error {
	missing := places.missing(verb == "index")
	switch {
	// Hooks advise, so a graph that is broken or absent is no failure of theirs.
	case verb == "orient":
		if missing == nil {
			fmt.Print(orientInTime(places))
		}
		return nil
	case verb == "refresh":
		if missing == nil {
			ctx, cancel := context.WithTimeout(ctx, refreshLimit)
			defer cancel()
			_ = Refresh(ctx, places)
		}
		return nil
	case verb != "index" && verb != "serve" && (verb != "query" || len(args) == 0):
		return notice.Usagef("usage: guest graph index | serve | orient | refresh | query TOOL [ARG]")
	case missing != nil:
		return missing
	case verb == "index":
		return Index(ctx, places)
	}

	live := NewLive(places)
	defer live.Close()
	if verb == "serve" {
		return Serve(ctx, live, &mcp.StdioTransport{})
	}
	text, err := Query(ctx, live, args[0], strings.Join(args[1:], " "))
	fmt.Print(text)
	return err
}

func orientInTime(places Places) string {
	text := make(chan string, 1)
	go func() { text <- Orient(places) }()
	select {
	case orientation := <-text:
		return orientation
	case <-time.After(orientLimit):
		return ""
	}
}

// missing names a variable that is needed and not set. Only the indexer may do
// without an overlay, since the shared layer would then be the one written.
func (p Places) missing(indexer bool) error {
	var name string
	switch {
	case p.Project == "":
		name = EnvProject
	case p.ASTGrep == "":
		name = EnvASTGrep
	case indexer && p.Shared == "":
		name = EnvShared
	case !indexer && p.Overlay == "":
		name = EnvOverlay
	default:
		return nil
	}
	return notice.Errorf("%s is not set", name).Hinting("launch with codegraph on: git omh repo enable codegraph")
}
