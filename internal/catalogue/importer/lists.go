package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// A list is a setting whose items name entries: a list of names or of tables, or a table by name.
type list struct {
	Kind  compose.Kind
	Files []string
	Key   string
	// An item counts only if it, or its Field, is Value. Without a Value, all count.
	Field, Value string
	// Reason is why omh only names the items. Manual says that they are for the user alone, and not off.
	Reason string
	Manual bool
}

// lookup returns the value of a dotted key in one of the layout's files, or nil, and the file's label.
func (r *reader) lookup(file, key string) (value json.RawMessage, label string) {
	inner, label, _ := r.readTable(file) // reading its settings reports a fault
	for part := range strings.SplitSeq(key, ".") {
		value, inner = inner[part], nil
		_ = json.Unmarshal(value, &inner) // what is no table has no keys
	}
	return value, label
}

// items calls visit with the name of each item that counts, and the file that has it.
func (r *reader) items(l list, visit func(name, label string)) {
	for _, file := range l.Files {
		value, label := r.lookup(file, l.Key)
		var byName table
		var listed []json.RawMessage
		if json.Unmarshal(value, &listed) == nil {
			byName = table{}
			for _, item := range listed {
				byName[itemName(item)] = item
			}
		} else {
			_ = json.Unmarshal(value, &byName) // an absent key has no items
		}
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			item := byName[name]
			if l.Field != "" {
				var fields table
				_ = json.Unmarshal(item, &fields)
				item = fields[l.Field]
			}
			if l.Value == "" || plain(item) == l.Value {
				visit(name, label)
			}
		}
	}
}

// itemName reads a name, a name with its options, or a table with a name or a skill's path.
func itemName(item json.RawMessage) string {
	var withOptions []json.RawMessage
	var named struct{ Name, Path string }
	switch {
	case json.Unmarshal(item, &withOptions) == nil && len(withOptions) > 0:
		return plain(withOptions[0])
	case json.Unmarshal(item, &named) == nil:
		return cmp.Or(named.Name, path.Base(strings.TrimSuffix(named.Path, "/"+compose.SkillFile)))
	}
	return plain(item)
}

// nameLists names what settings list, and omh can't take.
func (r *reader) nameLists() {
	for _, l := range r.Named {
		r.items(l, func(name, label string) {
			r.add(Found{Kind: l.Kind, Name: redact.Text(name), From: label}, errors.New(l.Reason))
		})
	}
}

// keepOff refuses each entry that its own harness is told to leave out.
func (r *reader) keepOff() {
	for _, l := range r.Off {
		r.items(l, func(name, _ string) {
			for i := range r.found {
				f := &r.found[i]
				declared := catalogue.DeclaredName(f.item.Files[compose.SkillFile].Bytes, f.Name)
				switch {
				case f.Kind != l.Kind || f.Outcome != Imported || f.Name != name && declared != name:
				case l.Manual:
					markManual(f.item)
					f.Note = "it has " + compose.ManualField + " now, for " + l.Key
				default:
					f.Outcome, f.Note = Refused, "it is switched off by "+l.Key
				}
			}
		})
	}
}

func markManual(skill catalogue.Item) {
	file := skill.Files[compose.SkillFile]
	text, _ := textfile.Decode(file.Bytes, "")
	front, body := textfile.SplitFrontMatter(text)
	if !strings.Contains(front, compose.ManualField) {
		file.Bytes = []byte("---\n" + front + compose.ManualField + ": true\n---\n" + body)
		skill.Files[compose.SkillFile] = file
	}
}
