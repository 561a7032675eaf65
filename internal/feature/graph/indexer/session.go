package indexer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/feature/graph/store"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/session"
)

// lockPatience is how long a question waits for another omh to finish with a session.
const lockPatience = 5 * time.Second

// A baseMark says which base a session's overlay has been given. It changes whenever the session's
// fork can, and needs no git to compare, so a launch into a running pod pays one small read.
type baseMark struct {
	Version int             `json:"version"`
	Base    gitops.ObjectID `json:"base"`
	Squash  session.Squash  `json:"squash"`
	Landed  session.Landed  `json:"landed"`
}

func markOf(s *session.Session) baseMark { return baseMark{1, s.BaseCommit, s.Squash, s.Landed} }

func markFile(s *session.Session) string { return s.StatePath("graph-base.json") }

func hasBase(s *session.Session) bool {
	var mark baseMark
	content, _ := os.ReadFile(markFile(s))
	return json.Unmarshal(content, &mark) == nil && mark == markOf(s)
}

// HasGraph reports whether a session has been launched with the graph on.
func HasGraph(s *session.Session) bool {
	_, err := os.Stat(OfSession(s).Overlay)
	return err == nil && s.HasFiles()
}

// FollowBase makes the session's graph measure changes from the commit that "s diff" does. It works
// beside the caller, who holds the session's lock and may go on changing its record. The function
// that it returns waits, and tells of a failure.
func FollowBase(ctx context.Context, s *session.Session, notify func(notice.Notice)) (wait func()) {
	if hasBase(s) {
		return func() {}
	}
	own := *s
	own.Carried, own.Submodules = maps.Clone(s.Carried), maps.Clone(s.Submodules)
	done := make(chan error, 1)
	go func() {
		now, _, err := graph.Stored{Places: OfSession(&own)}.Scan()
		if err == nil {
			err = writeBase(ctx, &own, now)
		}
		done <- err
	}()
	return func() {
		if err := <-done; err != nil && ctx.Err() == nil {
			notify(notice.New("graph-base", "the graph of %s may list the wrong changes: %v", own.Name, err).
				Hinting("git omh graph query -s %s detect_changes", own.Name))
		}
	}
}

// writeBase asks git after the scan, so that a file which is edited in between is among the differences.
func writeBase(ctx context.Context, s *session.Session, now *store.Snapshot) error {
	originals, err := originalsOf(ctx, s)
	if err != nil {
		return fmt.Errorf("compare %s with its base: %w", s.Name, err)
	}
	stored := graph.Stored{Places: OfSession(s)}
	if err := stored.WriteBase(now, originals); err != nil {
		return err
	}
	return atomicfile.WriteJSON(markFile(s), markOf(s), 0o600)
}

func originalsOf(ctx context.Context, s *session.Session) ([]graph.Original, error) {
	files, err := s.Files(ctx)
	if err != nil || !files.Dirty && files.Tip == s.BaseCommit {
		return nil, err
	}
	baseTip, err := s.BaseTip(ctx)
	if err != nil {
		return nil, err
	}
	fork, err := s.Fork(ctx, files.Tip, baseTip)
	if err != nil {
		return nil, err
	}
	differences, err := s.Store.Repo.Differences(ctx, fork, files.Tree)
	if err != nil {
		return nil, err
	}

	var originals []graph.Original
	var old []gitops.Entry
	deleted := map[string]bool{}
	for _, d := range differences {
		switch {
		case lang.Of(d.Old.Path) == nil:
		case d.Old.IsFile():
			old = append(old, d.Old)
			deleted[d.Old.Path] = !d.New.IsFile()
		default:
			originals = append(originals, graph.Original{Path: d.Old.Path, Absent: true})
		}
	}
	blobs, err := s.Store.Repo.ReadEntries(ctx, old)
	for _, blob := range blobs {
		originals = append(originals,
			graph.Original{Path: blob.Path, Content: blob.Content, Absent: blob.TooLarge, Deleted: deleted[blob.Path]})
	}
	return originals, err
}

// Prepare renews a session's base if its files or its fork have changed since its graph was
// written. It reports whether the graph is behind, which a question to its pod or CatchUp mends.
func Prepare(ctx context.Context, s *session.Session) (behind bool, err error) {
	if !HasGraph(s) {
		return false, nil
	}
	// A sync halfway through would pass for the session's edits, and git's status may lock the index.
	waiting, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	var unlock func()
	if s.IsAway() {
		unlock, err = s.OpenToRead(ctx, lockPatience)
	} else {
		unlock, err = s.Lock(waiting)
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, session.ErrInUse) {
		return false, notice.Errorf("%w", session.ErrInUse).Hinting("try again when it is done")
	}
	if err != nil {
		return false, err
	}
	defer unlock()

	stored := graph.Stored{Places: OfSession(s)}
	now, behind, err := stored.Scan()
	if err != nil {
		return false, err
	}
	base, unreadable := store.ReadSnapshot(stored.Overlay, store.Base)
	switch {
	case unreadable != nil || !hasBase(s):
		err = writeBase(ctx, s, now)
	case behind:
		// Only the sources of newly edited files are lacking. The base that stands
		// also remembers what git doesn't compare: submodules and carried-in files.
		err = writeBase(ctx, s, base)
	}
	return behind || stored.Owes(), err
}

// CatchUp indexes a session's worktree, whether its pod is up or not.
func (x Indexer) CatchUp(ctx context.Context, s *session.Session) error {
	places := OfSession(s)
	_, err := x.runOn(ctx, places.Project, []pod.Mount{
		{Source: places.Shared, Target: SharedInPod, ReadOnly: true},
		{Source: places.Overlay, Target: OverlayInPod, Mirror: true},
	}, "query", "index_repository")
	return err
}
