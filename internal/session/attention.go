package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// Attention is whether a session wants its user, as reports give it. Its text is redacted, and not yet escaped.
type Attention struct {
	Need  wire.Need `json:"attention"`
	Since time.Time `json:"attention_since"`
	Task  string    `json:"task"`
	// Message is the agent's last words, its question, why it failed, or what conflicts.
	Message string `json:"last_message"`
	// Queued counts the messages that the agent has yet to take.
	Queued int `json:"queued"`
}

// Urgency orders needs for a list. The lowest comes first.
func Urgency(need wire.Need) int {
	return slices.Index([]wire.Need{wire.Question, wire.Conflict, wire.Failing, wire.Finished, wire.Working}, need)
}

// inHome turns a path of the pod into one in the session's home.
func inHome(path string) string { return strings.TrimPrefix(path, paths.Home+"/") }

// AttentionFile is where the pod keeps the attention. It is for noticing a change, and not for reading.
func (s *Session) AttentionFile() string { return s.StatePath("home", inHome(paths.Attention)) }

// Reported is the attention as the pod has it, or as it left it.
func (s *Session) Reported(probe Probe) wire.Attention {
	if probe.Attention.Need != "" {
		return probe.Attention
	}
	var stored wire.StoredAttention
	content, _ := s.AgentHome().Read(inHome(paths.Attention), 1<<20)
	if json.Unmarshal(content, &stored) != nil || stored.Version != 1 {
		stored = wire.StoredAttention{}
	}
	reported := client.Believable(stored.Attention)
	switch {
	case probe.Pod == pod.Down:
		reported = reported.WithoutAgent()
	case probe.State() == Running: // in the pod of an older omh
		reported = wire.Attention{Need: wire.Working}
	}
	reported.Need = cmp.Or(reported.Need, wire.Finished)
	return reported
}

// Attention adds what the host knows to what the pod reports. It runs no git.
func (s *Session) Attention(probe Probe) Attention {
	reported := s.Reported(probe)
	a := Attention{
		Need:    reported.Need,
		Since:   reported.Since,
		Task:    redact.Text(cmp.Or(wire.Clip(s.Launch.Task), reported.Task)),
		Message: redact.Text(reported.Message),
		Queued:  reported.Queued,
	}
	if a.Since.IsZero() {
		a.Since = s.Used
	}
	if a.Need != wire.Finished {
		return a
	}
	if checks := s.FailingChecks(); checks != nil {
		a.Need, a.Message = wire.Failing, wire.Clip("the agent has stopped, and a check still fails: "+notice.Some(checks, 5))
	}
	if files := s.inConflict(); files != nil {
		a.Need, a.Message = wire.Conflict, "a sync left conflicts in "+notice.Some(files, 10)
		for _, turn := range s.Turns {
			if turn.Kind == TurnSync && turn.Time.After(a.Since) {
				a.Since = turn.Time
			}
		}
	}
	return a
}

var syncMarkerLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?m)" + syncMarker) })

// inConflict lists the files of the last sync's conflicts that would still stop a merge.
func (s *Session) inConflict() (files []string) {
	for _, file := range s.Conflicted {
		content, _ := agentdir.Dir(s.Dir()).Read(file, textfile.MaxSize)
		if slices.Contains(s.Undecided, file) || syncMarkerLine().Match(content) {
			files = append(files, file)
		}
	}
	return files
}

// Await returns once the session's pod reports a status that is wanted, or is down.
func (s *Session) Await(ctx context.Context, wanted func(Probe) bool) (Probe, error) {
	for {
		var last Probe
		err := s.Supervisor().Watch(ctx, func(status client.Status) bool {
			last = Probe{Pod: pod.Up, Status: status}
			return !wanted(last)
		})
		if !errors.Is(err, client.ErrUnreachable) {
			return last, err
		}
		if probe := s.Probe(ctx); probe.Pod == pod.Down {
			return probe, nil
		}
		// A pod that is stopping, or short of processor time, gives no answer for a while.
		select {
		case <-ctx.Done():
			return last, ctx.Err()
		case <-time.After(time.Second / 2):
		}
	}
}

// AwaitFirst returns the first of the sessions that is no longer working.
func AwaitFirst(ctx context.Context, sessions []*Session) (*Session, Probe, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type outcome struct {
		session *Session
		probe   Probe
		err     error
	}
	outcomes := make(chan outcome, len(sessions))
	for _, s := range sessions {
		go func() {
			probe, err := s.Await(ctx, func(probe Probe) bool { return s.Reported(probe).Need != wire.Working })
			outcomes <- outcome{s, probe, err}
		}()
	}
	first := <-outcomes
	return first.session, first.probe, first.err
}
