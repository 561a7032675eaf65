package trust

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// A Kind is a sort of thing that a repository hands over.
type Kind string

// The kinds. A setting is in force only once accepted; the others are disclosed.
const (
	Hook    Kind = "hook"
	Setup   Kind = "setup"
	File    Kind = "file"
	Setting Kind = "setting"
	Scoped  Kind = "source"
	Plugin  Kind = "plugin"
)

// An Item is one thing that a repository hands over.
type Item struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	Hash string `json:"hash"`
	// Text is kept so that a later change can be shown as a diff. It holds no secret.
	Text string `json:"text"`
}

// NewItem hashes text as it is, and keeps it fit to print.
func NewItem(kind Kind, name, text string) Item {
	shown := strings.TrimRight(text, "\n")
	return Item{
		kind, notice.EscapeLine(name), fmt.Sprintf("%x", sha256.Sum256([]byte(shown))), notice.Escape(mask(shown)),
	}
}

// mask blanks secrets, but never a part that could hide a command from the reader.
func mask(text string) string {
	for _, found := range slices.Backward(redact.Find(text)) {
		if !strings.ContainsAny(text[found.Start:found.End], " \t\n$`;|&<>()\\") {
			text = text[:found.Start] + redact.Mask + text[found.End:]
		}
	}
	return text
}

// SettingItem is the item for an assignment that needs trust.
func SettingItem(a settings.Assignment) Item {
	return NewItem(Setting, a.Key.String(), a.Key.String()+" = "+a.Value.String())
}

// Holds reports whether the record has exactly this item.
func (r Ledger) Holds(item Item) bool {
	return slices.ContainsFunc(r.Items, func(held Item) bool { return held.same(item) && held.Hash == item.Hash })
}

// Accepts reports whether the user has trusted an assignment.
func (r Ledger) Accepts(a settings.Assignment) bool { return r.Holds(SettingItem(a)) }

func (i Item) same(other Item) bool { return i.Kind == other.Kind && i.Name == other.Name }

// Title names the item in a sentence.
func (i Item) Title() string {
	if i.Kind == Setup {
		return "the " + i.Name + " command"
	}
	return "the " + string(i.Kind) + " " + i.Name
}
