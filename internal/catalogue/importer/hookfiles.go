package importer

import (
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/keyed"
)

// hookFiles lists the files that may hold hooks. In the layout, the last part of a name may be a glob.
func (r *reader) hookFiles() (files []string) {
	patterns := r.Hooks.Files
	if r.Top != "" {
		patterns = r.Hooks.InRepo
	}
	for _, pattern := range patterns {
		if !strings.Contains(pattern, "*") {
			files = append(files, pattern)
			continue
		}
		for _, name := range slices.Sorted(slices.Values(r.list(path.Dir(pattern)))) {
			if matched, _ := path.Match(path.Base(pattern), name); matched {
				files = append(files, path.Join(path.Dir(pattern), name))
			}
		}
	}
	return files
}

// list returns the names in one of the layout's folders. Most are absent.
func (r *reader) list(dir string) (names []string) {
	if r.Top != "" {
		names, _ = compose.OnDisk(r.Top).List(dir)
		return names
	}
	entries, _ := os.ReadDir(r.place(dir))
	r.opened = append(r.opened, r.place(dir))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// grouped gives each handler that an event lists by itself a group, and the usual names for its keys.
func (r *reader) grouped(event json.RawMessage) json.RawMessage {
	var items []table
	if r.Hooks.Ungrouped == nil || json.Unmarshal(event, &items) != nil {
		return event
	}
	for i, handler := range items {
		if handler == nil || handler["hooks"] != nil {
			continue
		}
		group := table{}
		if handler["matcher"] != nil {
			group["matcher"] = handler["matcher"]
			delete(handler, "matcher")
		}
		for own, usual := range r.Hooks.Ungrouped {
			if handler[own] != nil {
				handler[usual] = handler[own]
				delete(handler, own)
			}
		}
		group["hooks"] = keyed.Encode([]table{handler})
		items[i] = group
	}
	return keyed.Encode(items)
}
