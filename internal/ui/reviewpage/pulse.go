package reviewpage

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/review"
)

// A pulse is what the page asks for every moment, to learn when to ask for more.
type pulse struct {
	Repository string   `json:"repository"`
	Sessions   []string `json:"sessions"`
	Session    string   `json:"session"`
	session.Attention
	Busy    string  `json:"busy"`
	Outcome outcome `json:"outcome,omitzero"`
	// Stamp changes when the view would. It is empty in the middle of a turn, so that
	// the diff doesn't move under its reader.
	Stamp string `json:"stamp"`
}

func (p *page) pulse(r *http.Request, s *session.Session) (pulse, error) {
	ctx := r.Context()
	beat := pulse{Repository: filepath.Base(s.Store.Repo.Root), Session: s.Name, Attention: s.Attention(s.Probe(ctx))}
	sessions, err := s.Store.List(ctx)
	if err != nil {
		return beat, err
	}
	for _, other := range sessions {
		beat.Sessions = append(beat.Sessions, other.Name)
	}
	p.mutex.Lock()
	beat.Busy, beat.Outcome = p.busy[s.Name], p.outcomes[s.StatePath()]
	p.mutex.Unlock()
	if beat.Need == wire.Working || beat.Busy != "" {
		return beat, nil
	}

	glancer, err := s.Store.Glancer(ctx)
	if err != nil {
		return beat, err
	}
	changes, err := glancer.Glance(ctx, s, time.Second)
	if errors.Is(err, session.ErrInUse) {
		return beat, nil
	} else if err != nil {
		return beat, err
	}
	stamp := sha256.New()
	fmt.Fprint(stamp, beat.Since.UnixNano(), modified(review.VerdictFile(s)))
	err = json.NewEncoder(stamp).Encode(changes)
	beat.Stamp = fmt.Sprintf("%.8x", stamp.Sum(nil))
	return beat, err
}

func modified(file string) int64 {
	info, err := os.Stat(file)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}
