package importer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/keyed"
	"github.com/git-omh/git-omh/internal/file/redact"
)

// maxKeys bounds an import, which writes each key on its own.
const maxKeys = 2000

// readSettings gives a finding for each key of the harness's own settings, apart from those that hold entries.
func (r *reader) readSettings() {
	for _, file := range r.adapter.Settings {
		sources := file.From
		if sources == nil {
			sources = []string{file.Name}
		}
		// Two of the sources may set a key, and a dry run must report that as an import would.
		var pending keyed.Settings
		for _, source := range sources {
			if file.Copy {
				r.copySettings(file, r.place(source))
			} else {
				r.readKeys(file, r.place(source), &pending)
			}
		}
	}
}

func (r *reader) copySettings(file adapters.SettingsFile, source string) {
	if _, err := os.Lstat(source); err != nil {
		return
	}
	f := Found{Kind: adapters.Settings, Name: file.Name, From: r.Home.Label(source)}
	files, err := catalogue.ReadFolder(source, f.From)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if len(redact.Find(string(files[name].Bytes))) > 0 {
			err = fmt.Errorf("%s holds a secret, which the agent could read", filepath.Join(file.Name, name))
		}
	}
	f.put = putFolder(catalogue.Folder{Path: filepath.Join(r.adapter.SettingsDir(r.Home), file.Name), Files: files})
	r.add(f, err)
}

func (r *reader) readKeys(file adapters.SettingsFile, source string, pending *keyed.Settings) {
	label := r.Home.Label(source)
	text, err := readLarge(source, label)
	var settings keyed.Settings
	var empty []keyed.Key
	if err == nil {
		settings, empty, err = keyed.ParseAll(text, label, file.Whole)
	}
	if err == nil && !file.State && len(settings) > maxKeys {
		err = errors.New("more than the limit of 2,000 keys")
	}
	if errors.Is(err, fs.ErrNotExist) {
		return
	} else if err != nil {
		r.add(Found{Kind: adapters.Settings, Name: filepath.Base(source), From: label}, err)
		return
	}
	var state []string
	for _, s := range settings {
		switch {
		case file.Entries.Cover(s.Key):
		case s.Key.String() == r.Hooks.Notifier && desktopNotifier().Match(s.Value):
			r.addNotifier(notifyDesktop, "the setting "+r.Hooks.Notifier, label)
		case file.State && !file.Keep.Cover(s.Key):
			state = append(state, s.Key[:1].String())
		default:
			f := Found{Kind: adapters.Settings, Name: s.Key.String(), From: label}
			err := r.adaptSetting(file, &s, &f.Note)
			f.put = r.putSetting(file, s, pending)
			r.add(f, err)
		}
	}
	for _, key := range empty {
		if file.State && !file.Entries.Cover(key) {
			state = append(state, key[:1].String())
		} else if !file.Entries.Cover(key) {
			r.leaveKey(key.String(), label, "it is an empty table")
		}
	}
	slices.Sort(state)
	for _, key := range slices.Compact(state) {
		r.leaveKey(key, label, fmt.Sprintf("it is %s's own state in %s", r.adapter.Title, label))
	}
}

// adaptSetting makes a setting fit for a pod, or says why it can't be.
func (r *reader) adaptSetting(file adapters.SettingsFile, s *keyed.Setting, note *string) error {
	if reason := r.adapter.SettingRefusal(file, *s); reason != "" {
		return errors.New(reason)
	}
	if file.Commands.Touch(s.Key) {
		return r.adaptCommands(file, s, note)
	}
	var words []string
	if json.Unmarshal(s.Value, &words) != nil {
		words = []string{plain(s.Value)}
	}
	if r.refersToFile(string(s.Value)) {
		return errors.New("it refers to a file, which is not in the pod")
	}
	if path := catalogue.HostPath(r.Home, words...); path != "" {
		return fmt.Errorf("it needs %s, which is not in the pod", path)
	}
	return nil
}

// adaptCommands takes a setting that is a command, or a table with one in it, as a status line is.
func (r *reader) adaptCommands(file adapters.SettingsFile, s *keyed.Setting, note *string) error {
	var fields table
	if json.Unmarshal(s.Value, &fields) != nil {
		return r.adaptCommand(&s.Value, note)
	}
	for name, value := range fields {
		if !file.Commands.Cover(append(slices.Clone(s.Key), name)) {
			continue
		}
		if err := r.adaptCommand(&value, note); err != nil {
			return err
		}
		fields[name] = value
	}
	s.Value = keyed.Encode(fields)
	return nil
}

// adaptCommand carries a command's scripts along.
func (r *reader) adaptCommand(command *json.RawMessage, note *string) error {
	carried, scripts := r.carry(plain(*command))
	if obstacle := r.parseCommand(carried).obstacle; obstacle != nil {
		return obstacle
	}
	notes := r.scriptNotes(carried, scripts, false)
	if scripts != nil {
		*command = keyed.Encode(carried)
		notes = append([]string{"it runs the catalogue's copy of " + filepath.Base(scripts[0].file)}, notes...)
	}
	*note = strings.Join(notes, "; ")
	return r.addScripts(scripts)
}

// putSetting adds a key that the catalogue's file lacks, and changes none that it has.
func (r *reader) putSetting(file adapters.SettingsFile, s keyed.Setting, pending *keyed.Settings) putter {
	return func(ctx context.Context, f *Found, dryRun bool) error {
		held, _, err := r.adapter.ReadSettings(r.Home, file)
		if err != nil {
			return err
		}
		for _, other := range slices.Concat(held, *pending) {
			shared := min(len(other.Key), len(s.Key))
			switch {
			case slices.Equal(other.Key, s.Key) && keyed.Same(other.Value, s.Value):
				f.Outcome, f.Note = Present, ""
				return nil
			case slices.Equal(other.Key[:shared], s.Key[:shared]):
				f.Outcome, f.Note = Kept, "you have another value for it"
				return nil
			}
		}
		*pending = append(*pending, s)
		if dryRun {
			return nil
		}
		return catalogue.ChangeSettings(ctx, r.Home, filepath.Join(r.adapter.SettingsDir(r.Home), file.Name), s)
	}
}
