package indexer

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

// HeadStart is how long the indexer leaves Podman and the processors to a harness that is starting.
const HeadStart = 2 * time.Second

// An attempt is how the last indexing ended.
type attempt struct {
	Version int `json:"version"`
	// Of names the commit and the rules that were indexed.
	Of      string `json:"of"`
	Failure string `json:"failure,omitempty"`
}

func attemptFile(sessions *session.Store) string { return sessions.CachePath("graph", "indexed.json") }

func subject(commit gitops.ObjectID) string { return commit.String() + " " + lang.Digest() }

// Record notes how indexing at a commit ended, for the next launch.
func Record(ctx context.Context, sessions *session.Store, commit gitops.ObjectID, failure error) {
	last := attempt{Version: 1, Of: subject(commit)}
	if failure != nil {
		last.Failure = failure.Error()
	}
	if ctx.Err() == nil {
		_ = atomicfile.WriteJSON(attemptFile(sessions), last, 0o600) // without it, the next launch only looks again
	}
}

// Spawn indexes the checkout in a process that outlives this one. Sessions start from
// commits, so with commit already indexed it does nothing, at the cost of one small read.
func Spawn(sessions *session.Store, commit gitops.ObjectID, notify func(notice.Notice)) {
	var last attempt
	content, _ := os.ReadFile(attemptFile(sessions))
	if json.Unmarshal(content, &last) == nil && last.Of == subject(commit) && last.Failure == "" {
		return
	}
	self, err := os.Executable()
	if err == nil {
		cmd := exec.Command(self, "graph", "index", "--background")
		cmd.Dir, cmd.SysProcAttr = sessions.Repo.Root, &syscall.SysProcAttr{Setsid: true}
		if err = cmd.Start(); err == nil {
			go cmd.Wait() //nolint:errcheck // it records its own failure
		}
	}
	if err != nil {
		last.Failure = err.Error()
	}
	if last.Failure != "" {
		notify(
			notice.New("index-failed", "indexing the checkout failed, so each session parses it anew").
				Showing(last.Failure).
				Hinting("git omh graph index"),
		)
	}
}
