package memory

import (
	"fmt"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/git-omh/git-omh/internal/feature/memory/notekey"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// The limits on a note.
const (
	maxText     = 8_000
	maxFiles    = 20
	maxNoteFile = 32 << 10
)

// A Note is one thing learnt. The agent wrote it, so print it through notice.Escape.
type Note struct {
	Key     string       `json:"key" yaml:"key"`
	Session string       `json:"session,omitempty" yaml:"session,omitempty"`
	Date    time.Time    `json:"date,omitzero" yaml:"date,omitempty"`
	Files   []Dependency `json:"files,omitempty" yaml:"files,omitempty"`
	Text    string       `json:"text" yaml:"-"`
	// Team marks a committed note.
	Team bool `json:"team" yaml:"-"`
	// Stale holds each reason to doubt the note, as of the moment it was read.
	Stale []string `json:"stale,omitempty" yaml:"-"`
}

type frontMatter struct {
	Version int `yaml:"version"`
	Note    `yaml:",inline"`
}

func (n Note) encode() ([]byte, error) {
	front, err := yaml.Marshal(frontMatter{notekey.FormatVersion, n})
	return fmt.Appendf(nil, "---\n%s---\n\n%s\n", front, n.Text), err
}

func decodeNote(text, label string) (Note, error) {
	front, body := textfile.SplitFrontMatter(text)
	var matter frontMatter
	if err := textfile.DecodeFrontMatter(front, label, &matter); err != nil {
		return Note{}, err
	}
	if err := notekey.CheckVersion(matter.Version, label); err != nil {
		return Note{}, err
	}
	if len(matter.Files) > maxFiles {
		return Note{}, notice.Errorf("lists more than %d files", maxFiles).
			At(label, 0).
			Hinting("keep those that matter most")
	}
	// A note can reach the folder without passing through Remember.
	matter.Text = redact.Text(strings.TrimSpace(body))
	return matter.Note, nil
}

// cleanKey reads "Gotcha/Pod DNS" as gotcha/pod-dns.
func cleanKey(key string) (string, error) {
	clean := strings.Join(strings.Fields(strings.ToLower(key)), "-")
	if !notekey.Valid(clean) {
		return "", notice.Errorf("%.60q is not a key", key).
			Hinting("use up to %d letters, digits, dots, dashes and underscores, in parts joined by /", notekey.MaxLength)
	}
	return clean, nil
}

// fileName spells a key's slashes as "+", so that a key never names a path.
func fileName(key string) string { return strings.ReplaceAll(key, "/", "+") + ".md" }

// keyOf is the inverse of fileName. The name decides a note's key, whatever its
// front matter says.
func keyOf(name string) (string, bool) {
	stem, isMarkdown := strings.CutSuffix(name, ".md")
	key := strings.ReplaceAll(stem, "+", "/")
	return key, isMarkdown && notekey.Valid(key)
}
