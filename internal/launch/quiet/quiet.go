// Package quiet keeps an ordinary launch short. What the user has been told before, and need do
// nothing about, is still named, but in one line for all of it and without the hints.
package quiet

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

const version = 1

// The codes of the notices that tell of entries which are not selected.
const (
	unselected    = "unselected"
	protectionOff = "protection-off"
)

// A record holds what was last told in full: for each topic, the hashes of its notices.
type record struct {
	Version int                 `json:"version"`
	Told    map[string][]string `json:"told"`
}

// A Digest gathers the routine notices of one launch. Its caller keeps calls apart.
type Digest struct {
	file, harness string
	before, now   map[string][]string
	held          []notice.Notice
}

// Open reads what earlier launches have told. If that is lost, all is only told again.
func Open(file, harness string) *Digest {
	var kept record
	content, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(content, &kept) != nil || kept.Version != version {
		kept.Told = nil
	}
	return &Digest{file: file, harness: harness, before: kept.Told, now: map[string][]string{}}
}

// Hold reports whether n is left for Line. A notice of anything that may have gone wrong never is.
func (d *Digest) Hold(n notice.Notice) bool {
	topic, gist := d.harness+" "+n.Code, n.Text+n.Detail
	switch n.Code {
	case "fast-forwarded", "carried", "changes-copied", "session-occupied": // they ask for nothing
		d.held = append(d.held, n)
		return true
	case protectionOff: // only the user's own command makes it routine, however often it is told
		chosen := slices.Contains(d.before[protectionOff], hashOf(n.Hint))
		if chosen {
			d.held = append(d.held, n)
		}
		return chosen
	case "uncommitted": // the files change all day, and the advice doesn't
		topic, gist = n.Code, ""
	case unselected, "stack-without-hook", "partial-clone", "filtered-files", "limit-unenforced",
		"devcontainer-left", "registry-left", "rule-on-request":
		topic = n.Code
	case "dropped", "manual-skill", "not-read", "unread-context", "untracked-context", "two-rule-files", "claude-md",
		"login-in-pod", "login-differs":
	default:
		return false
	}
	hash := hashOf(gist)
	d.now[topic] = append(d.now[topic], hash)
	if !slices.Contains(d.before[topic], hash) {
		return false
	}
	d.held = append(d.held, n)
	return true
}

func hashOf(gist string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(gist))) }

// Chosen takes what the user's own use or unuse has done as told, given the profile's notices before and after.
func (d *Digest) Chosen(before, after []notice.Notice) {
	d.now[unselected], d.now[protectionOff] = []string{}, []string{}
	for _, n := range after {
		switch n.Code {
		case unselected:
			d.Hold(n)
		case protectionOff:
			// Its hint names the hook, and its text a line of the settings, which moves.
			wasOff := slices.ContainsFunc(before, func(was notice.Notice) bool {
				return was.Code == n.Code && was.Hint == n.Hint
			})
			if !wasOff || d.Hold(n) {
				d.now[protectionOff] = append(d.now[protectionOff], hashOf(n.Hint))
			}
		}
	}
}

// HoldSelection is Hold for the notices of what is not selected, and for no others.
func (d *Digest) HoldSelection(n notice.Notice) bool {
	return (n.Code == unselected || n.Code == protectionOff) && d.Hold(n)
}

// Line names all that has been held, and is empty if nothing has.
func (d *Digest) Line() string {
	var parts, last []string
	for _, n := range d.held {
		switch n.Code {
		case "dropped":
			what, _, _ := strings.Cut(n.Text, ": ")
			parts = append(parts, what)
		case unselected: // it has semicolons of its own
			last = append(last, n.Text)
		default:
			parts = append(parts, n.Text)
		}
	}
	return strings.Join(append(parts, last...), "; ")
}

// Save records what this launch has told.
func (d *Digest) Save() error {
	told := map[string][]string{}
	maps.Copy(told, d.before)
	maps.Copy(told, d.now)
	if maps.EqualFunc(told, d.before, slices.Equal) {
		return nil
	}
	return atomicfile.WriteJSON(d.file, record{version, told}, 0o600)
}
