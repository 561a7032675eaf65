// Package prefs keeps the files of settings that a harness writes in step with the catalogue.
//
//	catalogue ── Give, at each launch ──▶ the session's home
//	catalogue ◀── Keep, on the user's word ── the session's home
//
// Both compare with a record of what the session was last given, which is out of the agent's reach.
package prefs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/file/keyed"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/session"
)

const recordFile = "given-settings.json"

// A record is what a session was last given, by the path of each file in its home.
type record struct {
	Version int                       `json:"version"`
	Files   map[string]keyed.Settings `json:"files"`
}

func readRecord(s *session.Session) (record, error) {
	r := record{Version: 1, Files: map[string]keyed.Settings{}}
	raw, err := os.ReadFile(s.StatePath(recordFile))
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return r, err
	}
	if json.Unmarshal(raw, &r) != nil || r.Version != 1 || r.Files == nil {
		return r, notice.Errorf("this omh can't read it").At(s.StatePath(recordFile), 0).
			Hinting("upgrade omh, or remove the file")
	}
	return r, nil
}

// Give brings into the session's home what has changed in the catalogue since the session was last given it.
// Any other key stays as the session has it. A file that the session has broken is left, and named.
func Give(s *session.Session, files []adapters.Preferences) ([]notice.Notice, error) {
	given, err := readRecord(s)
	if err != nil {
		return nil, err
	}
	var notices []notice.Notice
	changed := false
	for _, file := range files {
		name := strings.TrimPrefix(file.Path, paths.Home+"/")
		earlier := given.Files[name]
		if !s.AgentHome().Has(name) {
			earlier = nil
		}
		changes := file.Settings.Since(earlier)
		if changes == nil {
			continue
		}
		err := apply(s, name, changes)
		if err == nil && file.State {
			err = dropCopies(s, files, earlier, changes)
		}
		if err != nil {
			notices = append(notices, notice.New("settings-not-given", "%s lacks your settings: %v", s.Name, err).
				Hinting("%s", removalHint(s, name)))
			continue
		}
		given.Files[name], changed = file.Settings, true
	}
	if !changed {
		return notices, nil
	}
	return notices, atomicfile.WriteJSON(s.StatePath(recordFile), given, 0o600)
}

// dropCopies removes the copies that the harness has made, in its settings, of preferences that it was given
// earlier in its state. They would hide the changes.
func dropCopies(s *session.Session, files []adapters.Preferences, earlier, changes keyed.Settings) error {
	for _, file := range files {
		if file.State {
			continue
		}
		name := strings.TrimPrefix(file.Path, paths.Home+"/")
		now, _ := readSettings(s, name, nil) // the harness finds no copy in a broken file either
		var removals keyed.Settings
		for _, change := range changes {
			was := earlier.Get(change.Key)
			if was != nil && keyed.Same(was, now.Get(change.Key)) && file.Settings.Get(change.Key) == nil {
				removals = append(removals, keyed.Setting{Key: change.Key})
			}
		}
		if removals == nil {
			continue
		}
		if err := apply(s, name, removals); err != nil {
			return err
		}
	}
	return nil
}

func removalHint(s *session.Session, name string) string {
	remove := notice.Command("git", "omh", "s", "exec", s.Name, "--", "rm", "-r", paths.Home+"/"+name)
	return remove + ", and launch again"
}

func apply(s *session.Session, name string, changes keyed.Settings) error {
	raw, err := read(s, name)
	if err != nil {
		return err
	}
	if raw, err = keyed.Apply(raw, "~/"+name, changes); err != nil {
		return err
	}
	return s.AgentHome().Write(name, raw, 0o600)
}

// read returns a file of the session's home, which may be absent.
func read(s *session.Session, name string) ([]byte, error) {
	raw, err := s.AgentHome().Read(name, textfile.MaxSize+1)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("~/%s is not a file of its own", name)
	}
	return raw, textfile.CheckSize(int64(len(raw)), "~/"+name)
}
