package review

import (
	"github.com/git-omh/git-omh/internal/feature/distil"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/cost"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// Stats are what a session has used, and what it was spared.
type Stats struct {
	cost.Bill
	// Distil is nil if its log can't be read.
	Distil *distil.Savings `json:"distil"`
}

// StatsOf adds up a session's gateway log and distil's.
func StatsOf(s *session.Session, log traffic.Log, prices map[string]settings.Price) Stats {
	stats := Stats{Bill: cost.BillOf(log, prices)}
	if savings, err := inHome(s, paths.Home, distil.ReadSavings); err == nil {
		stats.Distil = &savings
	} else {
		s.Store.Notify(notice.New("savings-unknown", "%s: what distil saved is unknown: %v", s.Name, err))
	}
	return stats
}
