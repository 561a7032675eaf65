package adapters

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/keyed"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// Preferences are the user's settings for a file in the harness's home that the harness also writes.
type Preferences struct {
	Path     string
	Settings keyed.Settings
	// State says that the rest of the file is the harness's own bookkeeping.
	State bool
}

// settings comes after everything else that adds to a document, so that it can leave omh's own keys alone.
func (r *renderer) settings() error {
	owner := r.profile.Owner
	if owner.Dir == "" {
		return nil
	}
	dir := r.adapter.SettingsDir(owner)
	r.noteStraySettings(dir)
	for _, file := range r.adapter.Settings {
		source := filepath.Join(dir, file.Name)
		_, absent := os.Stat(source)
		switch {
		case file.Path == "" && absent == nil:
			r.drop(Settings, file.Name, "it has no place outside a pod")
			continue
		case file.Copy && absent == nil:
			r.Folders = append(r.Folders, Folder{Path: r.folder(file.Path), Source: source})
		case !file.Copy && file.Path != "":
			if err := r.mergeSettings(file); err != nil {
				return err
			}
		}
		if absent == nil {
			r.staged(Settings, file.Name, r.place(file.Path))
		}
	}
	return nil
}

func (r *renderer) mergeSettings(file SettingsFile) error {
	settings, label, err := r.adapter.ReadSettings(r.profile.Owner, file)
	if err != nil {
		return err
	}
	path := r.place(file.Path)
	var given keyed.Settings
	for _, s := range settings {
		if reason := file.refusalBeside(r.documents, path, s); reason != "" {
			r.Dropped = append(r.Dropped, Dropped{Kind: Settings, Name: s.Key.String(), Reason: reason})
			continue
		}
		if s, err = r.withSettingsScripts(file, s, label); err != nil {
			return err
		}
		given = append(given, s)
		if file.Enforce != nil && file.Enforce.Keys.Cover(s.Key) {
			r.documents.set(r.place(file.Enforce.Path), s)
		}
	}
	if file.Keep != nil && !r.target.Ejected {
		r.Preferences = append(r.Preferences, Preferences{path, given, file.State})
		return nil
	}
	for _, s := range given {
		r.documents.set(path, s)
	}
	return nil
}

func (r *renderer) withSettingsScripts(file SettingsFile, s keyed.Setting, label string) (keyed.Setting, error) {
	scripts := file.scriptsOf(s)
	if scripts == nil {
		return s, nil
	}
	for _, script := range scripts {
		if _, err := compose.FindScript(r.profile.Owner, script, label); err != nil {
			return s, err
		}
	}
	r.stageScripts(scripts)
	s.Value = keyed.Encode(r.withScripts(keyed.Decode(s.Value)))
	return s, nil
}

// clashes reports whether the file has another value for the setting's key, or for a table above it.
func (d documents) clashes(file string, s keyed.Setting) bool {
	var held any = d[file]
	for _, part := range s.Key {
		table, isTable := held.(object)
		if !isTable {
			return true
		}
		held = table[part]
		if held == nil {
			return false
		}
	}
	encoded, err := json.Marshal(held)
	return err != nil || !keyed.Same(encoded, s.Value)
}

func (d documents) set(file string, s keyed.Setting) {
	// In JSON the value stays as it was spelt, since the order of a table's keys may matter.
	var value any = s.Value
	if isTOML(file) {
		value = keyed.Decode(s.Value)
	}
	for _, part := range slices.Backward(s.Key[1:]) {
		value = object{part: value}
	}
	merge(d.table(file, ""), object{s.Key[0]: value})
}

func (r *renderer) noteStraySettings(dir string) {
	var known []string
	for _, file := range r.adapter.Settings {
		known = append(known, file.Name)
	}
	entries, _ := os.ReadDir(dir) // most users have no such folder
	for _, entry := range entries {
		if slices.Contains(known, entry.Name()) || textfile.Litter(entry.Name()) || entry.Name() == "README.md" {
			continue
		}
		label := r.profile.Owner.Label(filepath.Join(dir, entry.Name()))
		way := "move it away"
		if known != nil {
			way = fmt.Sprintf("name it one of %s, or move it away", strings.Join(known, ", "))
		}
		stray := notice.New("stray-file", "%s is not read: %s has no such settings", label, r.adapter.Title)
		r.Notices = append(r.Notices, stray.Hinting("%s", way))
	}
}
