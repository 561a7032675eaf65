package guard

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/redact"
)

const (
	// logFile is relative to the agent's home.
	logFile    = ".omh/refused.jsonl"
	logVersion = 1
	logLimit   = 1 << 20
)

// A Refusal is one command that the guard stopped.
type Refusal struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Reason  string    `json:"reason"`
}

func record(home, reason string) error {
	file, err := os.OpenFile(filepath.Join(home, logFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	return json.NewEncoder(file).Encode(Refusal{logVersion, time.Now().UTC(), redact.Text(reason)})
}

// ReadRefusals reads the log in an agent's home. The agent can write there, so
// this is a courtesy to the reviewer and no audit: what makes no sense is skipped.
func ReadRefusals(home agentdir.Dir) []Refusal {
	text, _ := home.Read(logFile, logLimit)
	refusals := []Refusal{}
	for line := range bytes.Lines(text) {
		var r Refusal
		if json.Unmarshal(line, &r) == nil && r.Version == logVersion {
			r.Reason = redact.Text(r.Reason)
			refusals = append(refusals, r)
		}
	}
	return refusals
}
