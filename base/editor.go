package base

import (
	_ "embed" // for the entries
	"slices"
	"strings"
	"sync"
)

// The names of an editor's entries.
const (
	EditorServer = "git-omh"
	EditorRule   = "editor-rule"
)

//go:embed editor.toml
var editorFile []byte

// Editor is what omh gives an editor, in the shape of a feature. It is not among Features.
var Editor = sync.OnceValue(func() Feature { return decodeFeature("editor.toml", editorFile) })

// FindEditorEntry looks one of Editor's entries up by name, in any letter case.
func FindEditorEntry(name string) (Entry, bool) {
	entries := Editor().Entries
	at := slices.IndexFunc(entries, func(entry Entry) bool { return strings.EqualFold(entry.Name, name) })
	if at < 0 {
		return Entry{}, false
	}
	return entries[at], true
}
