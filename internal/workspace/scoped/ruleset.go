package scoped

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Reason says why a source is in or out.
type Reason string

// The reasons.
const (
	Always     Reason = "always"
	InScope    Reason = "in-scope"
	OutOfScope Reason = "out-of-scope"
	Undeclared Reason = "undeclared"
	Unreadable Reason = "unreadable"
	Shadowed   Reason = "shadowed"
)

// In reports whether a source with this reason is composed.
func (r Reason) In() bool { return r == Always || r == InScope }

// A RuleSet is one AGENTS.COMPOSE.md.
type RuleSet struct {
	// Slug is ORG/REPO, the last two names of Dir.
	Slug string `json:"slug"`
	// Dir is the checkout, and Path the file in it.
	Dir    string `json:"dir"`
	Path   string `json:"path"`
	Scopes Tags   `json:"scopes,omitempty"`
	Reason Reason `json:"reason"`

	// The rest is set only for a source that is in.

	// Text is the rules, and Skipped the number of lines of front matter before them.
	Text    string `json:"-"`
	Skipped int    `json:"-"`
	// Hash covers the front matter too, since a source declares its own tags.
	Hash string `json:"hash,omitempty"`
}

type frontMatter struct {
	Scopes Tags `yaml:"scopes"`
	Always bool `yaml:"always"`
}

// decodeMatter reads keys in any letter case: a catalogue rule whose scopes went unseen would reach every machine.
func decodeMatter(front, label string) (matter frontMatter, err error) {
	lines := strings.Split(front, "\n")
	for i, line := range lines {
		if key, value, isPair := strings.Cut(line, ":"); isPair {
			lines[i] = strings.ToLower(key) + ":" + value
		}
	}
	err = textfile.DecodeFrontMatter(strings.Join(lines, "\n"), label, &matter)
	return matter, err
}

func (s RuleSet) label() string { return notice.EscapeLine(s.Path) }

func (s *RuleSet) leaveOut(reason Reason) {
	s.Reason, s.Text, s.Skipped, s.Hash = reason, "", 0, ""
}

// read returns the source in dir even with an error, which says why it is out.
func read(dir string, machine Tags) (RuleSet, error) {
	source := RuleSet{
		Slug: filepath.Base(filepath.Dir(dir)) + "/" + filepath.Base(dir),
		Dir:  dir, Path: filepath.Join(dir, FileName), Reason: Unreadable,
	}
	text, err := source.content()
	if err != nil {
		return source, err
	}
	front, body := textfile.SplitFrontMatter(text)
	matter, err := decodeMatter(front, source.label())
	if err != nil {
		return source, err
	}
	source.Scopes = matter.Scopes
	switch {
	case matter.Always:
		source.Reason = Always
	case matter.Scopes.Shares(machine):
		source.Reason = InScope
	case len(matter.Scopes) > 0:
		source.Reason = OutOfScope
		return source, nil
	default:
		source.Reason = Undeclared
		return source, notice.Errorf("it has neither scopes nor always").At(source.label(), 0).
			Hinting("give it front matter with scopes: [TAG] or always: true")
	}
	source.Text, source.Skipped = body, strings.Count(text[:len(text)-len(body)], "\n")
	source.Hash = fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	return source, nil
}

// content never follows a link out of the checkout: a clone could point one at a
// private source, or at any other file of the user's.
func (s RuleSet) content() (string, error) {
	root, err := os.OpenRoot(s.Dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	raw, err := textfile.ReadRawIn(root, FileName, s.label())
	if err != nil {
		return "", err
	}
	return textfile.Decode(raw, s.label())
}
