package board

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/cost"
	"github.com/git-omh/git-omh/internal/session/overview"
	"github.com/git-omh/git-omh/internal/session/review"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// An entry is all that the board shows of a session.
type entry struct {
	*overview.Row
	usage
	verification review.Verification
}

func (e *entry) key() string { return e.Path }

// usage is the sum of a gateway's log.
type usage struct {
	tokens traffic.Tokens
	// refused leaves out the hosts that have been reached since.
	refused []traffic.HostCount
	// of stamps the log.
	of string
}

// A snapshot is every session at one moment.
type snapshot struct {
	// began is when the first session was looked for.
	began   time.Time
	entries []*entry
	notices []notice.Notice
	err     error
}

// pulseInterval is how often the few files that tell of a change are looked at.
const pulseInterval = 500 * time.Millisecond

// A feed takes snapshots: soon after a sign of change, and otherwise so seldom that they cost next to nothing.
type feed struct {
	home    home.Home
	engines pod.Engines
	// poked asks for a snapshot at once.
	poked chan struct{}

	last []*entry
	// signs are the files to look at, and pulse is how they were before the last snapshot.
	signs []string
	pulse string
	// The next snapshot is taken between earliest and latest.
	earliest, latest time.Time
}

func newFeed(h home.Home, engines pod.Engines) *feed {
	return &feed{home: h, engines: engines, poked: make(chan struct{}, 1)}
}

func (f *feed) poke() {
	select {
	case f.poked <- struct{}{}:
	default:
	}
}

// next waits until a snapshot is due, and takes it. Only one call runs at a time.
func (f *feed) next(ctx context.Context) snapshot {
	f.wait(ctx)
	began := time.Now()
	f.pulse = stampOf(f.signs...)
	taken := f.take(ctx)
	taken.began = began
	f.last = taken.entries
	// With new signs, there is no telling what they were before. The pulse then differs, and one more is taken.
	f.signs = session.Landmarks(f.home)
	for _, e := range f.last {
		s := e.Session
		f.signs = append(f.signs, s.RecordFile(), s.AttentionFile(), launch.GatewayLog(s), review.VerdictFile(s))
	}
	// Nothing tells of an edit to a file or a branch, so those are found by looking, within a share of one core.
	took := time.Since(began)
	pause := min(max(400*took, 5*time.Second), time.Minute)
	if slices.ContainsFunc(f.last, func(e *entry) bool { return e.Need == wire.Working }) {
		pause = max(20*took, 2*time.Second)
	}
	f.earliest, f.latest = time.Now().Add(min(4*took, 2*time.Second)), time.Now().Add(pause)
	debug.FreeOSMemory()
	return taken
}

func (f *feed) wait(ctx context.Context) {
	for time.Now().Before(f.latest) {
		select {
		case <-ctx.Done():
			return
		case <-f.poked:
			return
		case <-time.After(pulseInterval):
		}
		if time.Now().After(f.earliest) && stampOf(f.signs...) != f.pulse {
			return
		}
	}
}

func (f *feed) take(ctx context.Context) (taken snapshot) {
	var mutex sync.Mutex
	notify := func(n notice.Notice) {
		mutex.Lock()
		defer mutex.Unlock()
		taken.notices = append(taken.notices, n)
	}
	rows, err := overview.Everywhere(ctx, f.home, f.engines, notify, false)
	taken.err = err
	for _, row := range rows {
		e := &entry{Row: row}
		if e.verification, err = review.VerificationOf(row.Session, row.Changes.Tree); err != nil {
			notify(notice.New("verdict-unknown", "%s: %v", row.Name, err).Hinting("%s", notice.HintOf(err)))
		}
		if e.usage, err = f.usageOf(e); err != nil {
			notify(notice.New("usage-unknown", "%s: %v", row.Name, err).Hinting("%s", notice.HintOf(err)))
		}
		taken.entries = append(taken.entries, e)
	}
	return taken
}

func (f *feed) usageOf(e *entry) (usage, error) {
	stamp := stampOf(launch.GatewayLog(e.Session))
	for _, earlier := range f.last {
		if earlier.key() == e.key() && earlier.of == stamp {
			return earlier.usage, nil
		}
	}
	log, err := review.GatewayLog(e.Session)
	if err != nil {
		return usage{tokens: traffic.Tokens{Unknown: 1}}, err
	}
	allowed := log.Allowed()
	refused := slices.DeleteFunc(log.Refused(), func(host traffic.HostCount) bool {
		return slices.ContainsFunc(allowed, func(other traffic.HostCount) bool {
			return other.Host == host.Host && other.Last.After(host.Last)
		})
	})
	return usage{cost.Tokens(log.Usage()), refused, stamp}, nil
}

func stampOf(files ...string) string {
	var stamp strings.Builder
	for _, file := range files {
		if info, err := os.Lstat(file); err == nil {
			fmt.Fprint(&stamp, info.ModTime().UnixNano(), info.Size())
		}
		stamp.WriteByte('\n')
	}
	return stamp.String()
}
