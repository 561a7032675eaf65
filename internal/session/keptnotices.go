package session

import (
	"encoding/json"
	"os"
	"slices"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
)

const (
	keptNoticesFile = "notices.json"
	mostKeptNotices = 20
)

// keptNotices are what came up while nobody was there to be told.
type keptNotices struct {
	Version int             `json:"version"`
	Notices []notice.Notice `json:"notices"`
}

func (s *Session) readKeptNotices() []notice.Notice {
	var kept keptNotices
	content, err := os.ReadFile(s.StatePath(keptNoticesFile))
	if err != nil || json.Unmarshal(content, &kept) != nil {
		return nil
	}
	return kept.Notices
}

// KeepNotice leaves a notice for the next command that opens the session.
func (s *Session) KeepNotice(n notice.Notice) error {
	notices := s.readKeptNotices()
	if slices.Contains(notices, n) {
		return nil
	}
	notices = append(notices[max(len(notices)-mostKeptNotices+1, 0):], n)
	content, err := json.Marshal(keptNotices{1, notices})
	if err != nil {
		return err
	}
	// Unlike atomicfile, this doesn't make the folder of a session that has been deleted meanwhile.
	return agentdir.Dir(s.StatePath()).Write(keptNoticesFile, content, 0o600)
}

func (s *Session) tellKeptNotices() {
	notices := s.readKeptNotices()
	if notices == nil {
		return
	}
	_ = os.Remove(s.StatePath(keptNoticesFile)) // if it stays, they are only told again
	for _, n := range notices {
		s.Store.Notify(n)
	}
}

// Unimported returns the notice that says why the last import left commits in the pod. Each later import repeats it.
func (s *Session) Unimported() (n notice.Notice, found bool) {
	if s.unimported == nil {
		return n, false
	}
	return *s.unimported, true
}
