package traffic

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
)

// A Log is what a gateway recorded, oldest first.
type Log []Entry

// ReadLog returns the entries from since onwards, and all for the zero time.
// A gateway that never ran has an empty log.
func ReadLog(path string, since time.Time) (Log, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var entries Log
	err = readEntries(file, func(e Entry) {
		if !e.Time.Before(since) {
			entries = append(entries, e)
		}
	})
	if err != nil {
		return nil, notice.Errorf("%w", err).At(path, 0)
	}
	return entries, nil
}

func readEntries(r io.Reader, each func(Entry)) error {
	lines := bufio.NewScanner(r)
	for lines.Scan() {
		var e Entry
		err := json.Unmarshal(lines.Bytes(), &e)
		if e.Version > logVersion {
			return notice.Errorf("a newer omh wrote this log, in version %d", e.Version).Hinting("upgrade omh")
		}
		if err == nil { // a line can be half written
			each(e)
		}
	}
	return lines.Err()
}

// Usage adds up every reply.
func (l Log) Usage() Usage {
	var total Usage
	for _, e := range l {
		total = total.Plus(e.Usage)
	}
	return total
}

// UsageByModel adds up the replies of each model. Those that named none are under "".
func (l Log) UsageByModel() map[string]Usage {
	models := map[string]Usage{}
	for _, e := range l {
		if e.Usage.Replies > 0 {
			models[e.Model] = models[e.Model].Plus(e.Usage)
		}
	}
	return models
}

// A HostCount says how often one host was allowed, or refused.
type HostCount struct {
	Host    string    `json:"host"`
	Refused bool      `json:"refused"`
	Count   int       `json:"count"`
	Last    time.Time `json:"last"`
	// Reason is that of the last request, if it was refused or failed.
	Reason string `json:"reason,omitempty"`
}

// Allowed lists the hosts that were allowed, the busiest first.
func (l Log) Allowed() []HostCount { return l.hosts(false) }

// Refused lists the hosts that were refused, the most tried first.
func (l Log) Refused() []HostCount { return l.hosts(true) }

func (l Log) hosts(refused bool) []HostCount {
	byHost := map[string]HostCount{}
	for _, e := range l {
		if e.Host != "" && e.Refused == refused {
			byHost[e.Host] = HostCount{e.Host, refused, byHost[e.Host].Count + e.Count, e.Time, e.Reason}
		}
	}
	hosts := make([]HostCount, 0, len(byHost))
	for _, host := range byHost {
		hosts = append(hosts, host)
	}
	slices.SortFunc(hosts, func(a, b HostCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Host, b.Host)) })
	return hosts
}
