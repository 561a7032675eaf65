package adapters

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/keyed"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// Settings is the kind, in plans and reports, of a harness's own settings.
const Settings compose.Kind = "settings"

// A SettingsFile is one of a harness's own files of settings, which the catalogue keeps in the harness's format.
type SettingsFile struct {
	// Name is its name in the catalogue, and Path where the harness reads it in a pod.
	Name string `toml:"name"`
	Path string `toml:"path"`
	// From lists where the user has it outside a pod, in the harness's folder or below ~/. The default is Name.
	From []string `toml:"from"`
	// Copy marks a file or folder that holds no keys, and is staged as it is.
	Copy bool `toml:"copy"`

	// Keep lists the preferences that can be kept from a session. With any, the harness can write the file.
	Keep keyed.Patterns `toml:"keep"`
	// State says that the rest of the file is the harness's own bookkeeping.
	State bool `toml:"state"`
	// Entries are the keys that hold hooks, servers or other entries of the catalogue.
	Entries  keyed.Patterns `toml:"entries"`
	Reserved []Reservation  `toml:"reserved"`
	// Env is the table of variables, among which omh's own are reserved.
	Env string `toml:"env"`
	// Commands are the keys that hold a shell command, and Whole the tables that are one value.
	Commands keyed.Patterns `toml:"commands"`
	Whole    keyed.Patterns `toml:"whole"`
	// Enforce also puts some keys in a file that the agent can't write.
	Enforce *Enforcement `toml:"enforce"`
}

// A Reservation is keys that the user's settings can't set in a pod.
type Reservation struct {
	Keys keyed.Patterns `toml:"keys"`
	Why  string         `toml:"why"`
}

// An Enforcement is the keys that are repeated in the read-only file at Path.
type Enforcement struct {
	Keys keyed.Patterns `toml:"keys"`
	Path string         `toml:"path"`
}

// Refusal says why a setting can't be given to the harness in a pod, or nothing.
func (f SettingsFile) Refusal(s keyed.Setting) string {
	for _, reserved := range f.Reserved {
		if reserved.Keys.Touch(s.Key) {
			return reserved.Why
		}
	}
	switch {
	case f.Entries.Touch(s.Key):
		return "omh keeps those as entries of the catalogue"
	case f.State && !f.Keep.Cover(s.Key):
		return "it is the harness's own state, and no preference"
	case f.podVariables().Touch(s.Key):
		return "the pod sets that variable"
	case holdsSecret(s):
		return "it holds a secret, which the agent could read"
	}
	return ""
}

// SettingRefusal is Refusal, and also knows of the keys that the adapter sets in the same file.
func (a *Adapter) SettingRefusal(file SettingsFile, s keyed.Setting) string {
	fixed := documents{}
	for _, other := range a.Files {
		if other.Path == file.Path && !other.Seed {
			_ = fixed.add(other.Path, other.Content) // checked when the adapter was loaded
		}
	}
	return file.refusalBeside(fixed, file.Path, s)
}

// refusalBeside is Refusal for a setting that would be merged into the document at path.
func (f SettingsFile) refusalBeside(d documents, path string, s keyed.Setting) string {
	reason := f.Refusal(s)
	if reason == "" && d.clashes(path, s) {
		return "omh sets it for the pod"
	}
	return reason
}

// podVariables are those on which omh's hooks and the gateway depend.
func (f SettingsFile) podVariables() (patterns keyed.Patterns) {
	if f.Env == "" {
		return nil
	}
	for _, name := range []string{
		"OMH_*", "PATH", "HOME", "SHELL", "*_PROXY", "SSL_CERT_*", "*_CA_CERTS", "*_CA_BUNDLE", "*_CAINFO",
	} {
		patterns = append(patterns, f.Env+"."+name)
	}
	return patterns
}

func holdsSecret(s keyed.Setting) bool {
	text, isText := keyed.Decode(s.Value).(string)
	// A number, such as that of a limit on tokens, is no secret whatever it is called.
	if isText && len(text) >= 8 && redact.LooksSecret(s.Key[len(s.Key)-1], text) {
		return true
	}
	return len(redact.Find(string(s.Value))) > 0
}

// SettingsDir is the catalogue's folder of the harness's own settings.
// An adapter that extends another has that one's, until it has a folder of its own.
func (a *Adapter) SettingsDir(h home.Home) string {
	own := filepath.Join(h.Dir, "harnesses", a.Name)
	if _, err := os.Stat(own); err == nil {
		return own
	}
	return filepath.Join(filepath.Dir(own), cmp.Or(a.Extends, a.Name))
}

// ReadSettings returns what the catalogue has in one of the harness's files, which may be absent.
func (a *Adapter) ReadSettings(h home.Home, file SettingsFile) (settings keyed.Settings, label string, err error) {
	path := filepath.Join(a.SettingsDir(h), file.Name)
	label = h.Label(path)
	text, err := textfile.Read(path, label)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, label, nil
	} else if err != nil {
		return nil, label, err
	}
	settings, err = keyed.Parse(text, label, file.Whole)
	return settings, label, err
}

// CheckSettings reports the faults in the catalogue's settings for the harness that would stop its launch.
func (a *Adapter) CheckSettings(h home.Home) error {
	var faults []error
	for _, file := range a.Settings {
		if file.Copy {
			continue
		}
		settings, label, err := a.ReadSettings(h, file)
		faults = append(faults, err)
		for _, s := range settings {
			for _, script := range file.scriptsOf(s) {
				_, err := compose.FindScript(h, script, label)
				faults = append(faults, err)
			}
		}
	}
	return errors.Join(faults...)
}

func (f SettingsFile) scriptsOf(s keyed.Setting) []string {
	if f.Refusal(s) != "" {
		return nil
	}
	return hooks.ScriptsIn(string(s.Value))
}

func (v *validation) settings() {
	for i, file := range v.Settings {
		named := func(other SettingsFile) bool { return other.Name == file.Name }
		v.require(compose.CheckName(file.Name) == nil && slices.IndexFunc(v.Settings, named) == i,
			"settings.name", "is %q, and must be a file's name that no other has", file.Name)
		v.path("settings.path", file.Path)
		v.require(file.Copy || isDocument(file.Path) && isTOML(file.Name) == isTOML(file.Path),
			"settings.path", "must end in .json or .toml, as its name does, unless it is a copy")
		v.require(file.Keep == nil || !file.Copy && strings.HasPrefix(file.Path, "~/"),
			"settings.keep", "needs a file of keys below ~/")
		if file.Enforce != nil {
			v.path("settings.enforce.path", file.Enforce.Path)
		}
	}
}
