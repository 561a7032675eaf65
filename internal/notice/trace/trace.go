// Package trace logs what omh does, and how long each part takes, when OMH_DEBUG is 1.
package trace

import (
	"context"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/file/redact"
)

// Variable is the environment variable that turns the log on.
const Variable = "OMH_DEBUG"

// Enable sends the log to out.
func Enable(out io.Writer) {
	slog.SetDefault(slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: slog.LevelDebug})))
}

// Start begins one piece of work, such as a git call, and logs it when done is called:
//
//	defer trace.Start(ctx, "step", "stage the profile")()
//
// Whatever in the words looks like a secret is blanked.
func Start(ctx context.Context, kind string, words ...string) (done func()) {
	if !slog.Default().Enabled(ctx, slog.LevelDebug) {
		return func() {}
	}
	began := time.Now()
	return func() {
		took := time.Since(began).Round(10 * time.Microsecond)
		slog.DebugContext(ctx, kind, "what", redact.Text(strings.Join(words, " ")), "took", took)
	}
}

// Step is Start for one of a command's own steps.
func Step(ctx context.Context, name string) (done func()) { return Start(ctx, "step", name) }
