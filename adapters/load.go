package adapters

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

//go:embed harnesses
var builtIn embed.FS

// Dir is the folder of the user's own adapters. A repository has none.
func Dir(h home.Home) string { return filepath.Join(h.Dir, "adapters") }

// Names lists the harnesses that omh can launch. One whose file is faulty is
// among them, so that its launch can say what is wrong.
func Names(h home.Home) []string {
	return slices.DeleteFunc(allNames(h), func(name string) bool { return !isName(name) || !mayLaunch(h, name) })
}

// IsHarness reports whether Names has name, and looks at no other adapter.
func IsHarness(h home.Home, name string) bool {
	return isName(name) && slices.Contains(allNames(h), name) && mayLaunch(h, name)
}

// mayLaunch runs at the start of every command, so it loads an adapter only if a look at its text leaves doubt.
func mayLaunch(h home.Home, name string) bool {
	if builtInLaunches(name) {
		return true
	}
	text, err := textfile.Read(userFile(h, name), name)
	if errors.Is(err, fs.ErrNotExist) && slices.Contains(builtInNames(), name) {
		return false
	}
	// Only an adapter with a [global] or an [editor] table can be valid without a command.
	mayLackCommand := strings.Contains(text, "global") || strings.Contains(text, "editor")
	if !mayLackCommand && !slices.Contains(builtInNames(), name) || strings.Contains(text, launchTable) {
		return true
	}
	adapter, err := load(h, name)
	return err != nil || adapter.Launchable()
}

func builtInLaunches(name string) bool {
	shipped, _ := builtIn.ReadFile("harnesses/" + name + ".toml")
	return bytes.Contains(shipped, []byte(launchTable))
}

const launchTable = "\n[launch]\n"

// allNames lists the built-in adapters and the user's.
func allNames(h home.Home) []string {
	own, _ := os.ReadDir(Dir(h))
	names := append(builtInNames(), namesIn(own)...)
	slices.Sort(names)
	return slices.Compact(names)
}

func builtInNames() []string {
	files, _ := builtIn.ReadDir("harnesses")
	return namesIn(files)
}

func namesIn(files []fs.DirEntry) (names []string) {
	for _, file := range files {
		if name, isAdapter := strings.CutSuffix(file.Name(), ".toml"); isAdapter && !textfile.Litter(file.Name()) {
			names = append(names, name)
		}
	}
	return names
}

// isName reports whether name can be a command, a folder and part of a pod's label.
func isName(name string) bool {
	return name != "" && name[0] != '-' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

func userFile(h home.Home, name string) string { return filepath.Join(Dir(h), name+".toml") }

// All returns every valid adapter, including those that omh doesn't launch and
// knows only the load point of, beside the faults of the others.
func All(h home.Home) ([]*Adapter, error) {
	var all []*Adapter
	var faults []error
	for _, name := range allNames(h) {
		if adapter, err := load(h, name); err != nil {
			faults = append(faults, err)
		} else {
			all = append(all, adapter)
		}
	}
	return all, errors.Join(faults...)
}

// Load returns the adapter of a harness that omh can launch.
func Load(h home.Home, name string) (*Adapter, error) {
	if isName(name) && slices.Contains(allNames(h), name) {
		adapter, err := load(h, name)
		if err != nil || adapter.Launchable() {
			return adapter, err
		}
	}
	return nil, notice.Usagef("%s is not a harness that omh launches", name).
		Hinting("use one of %s", strings.Join(Names(h), ", "))
}

// load lays the user's file, if there is one, over the built-in adapter that has its name or that it extends.
func load(h home.Home, name string) (*Adapter, error) {
	label := h.Label(userFile(h, name))
	if !isName(name) {
		return nil, notice.Errorf("%q can't be the name of a harness", name).At(label, 0).
			Hinting("rename the file, using small letters, digits and dashes")
	}
	text, err := textfile.Read(userFile(h, name), label)
	switch absent := errors.Is(err, fs.ErrNotExist); {
	case absent && name == catalogueHarness: // every launch reads this one anyway
		return new(*CatalogueAdapter()), nil
	case absent && slices.Contains(builtInNames(), name):
		return loadBuiltIn(name)
	case err != nil:
		return nil, err
	}
	var own Adapter
	if err := decode(text, label, &own); err != nil {
		return nil, err
	}
	adapter, err := loadBuiltIn(cmp.Or(own.Extends, name))
	if err != nil && own.Extends != "" {
		return nil, notice.Errorf("it extends %s, which is not built in", own.Extends).At(label, 0).
			Hinting("extend one of %s", strings.Join(builtInNames(), ", "))
	} else if err != nil {
		adapter = &Adapter{}
	}
	if own.Install.Version != "" && own.Install.Version != adapter.Install.Version || own.Install.Package != "" {
		adapter.Install.Integrity = nil // those checksums are another download's
	}
	if own.Install.Package != "" && own.Install.Package != adapter.Install.Package {
		adapter.Install.Lock, adapter.Install.Embedded = "", "" // and these are another package's
	}
	if err := decode(text, label, adapter); err != nil {
		return nil, err
	}
	adapter.Name, adapter.File = name, label
	adapter.Version = own.Version
	adapter.Title = cmp.Or(adapter.Title, name)
	if own.Extends != "" {
		adapter.Global = own.Global // the load point belongs to the harness that is extended
	}
	if own.Hooks != nil && own.Hooks.Plugin != "" {
		plugin := filepath.Join(Dir(h), own.Hooks.Plugin)
		if adapter.Hooks.pluginSource, err = textfile.Read(plugin, h.Label(plugin)); err != nil {
			return nil, notice.Errorf("hooks.plugin: %w", err).At(label, 0).Hinting("put the module beside the adapter")
		}
		text += adapter.Hooks.pluginSource
	}
	if own.Install.Lock != "" {
		lock := filepath.Join(Dir(h), own.Install.Lock)
		if adapter.Install.lockText, err = textfile.Read(lock, h.Label(lock)); err != nil {
			return nil, notice.Errorf("install.lock: %w", err).At(label, 0).Hinting("put the lock beside the adapter")
		}
		text += adapter.Install.lockText
	} else if adapter.Install.Lock == "" {
		adapter.Install.lockText = ""
	}
	adapter.Digest = digest(adapter.Digest + text)
	if err := adapter.Validate(); err != nil {
		return nil, err
	}
	return adapter, nil
}

func loadBuiltIn(name string) (*Adapter, error) {
	text, err := builtIn.ReadFile("harnesses/" + name + ".toml")
	if err != nil {
		return nil, err
	}
	adapter := &Adapter{Name: name}
	if err := decode(string(text), "the adapter "+name, adapter); err != nil {
		return nil, err
	}
	var plugin []byte
	if adapter.Hooks != nil && adapter.Hooks.Plugin != "" {
		plugin, err = builtIn.ReadFile("harnesses/" + adapter.Hooks.Plugin)
		adapter.Hooks.pluginSource = string(plugin)
	}
	if err == nil && adapter.Install.Lock != "" {
		var lock []byte
		lock, err = builtIn.ReadFile("harnesses/" + adapter.Install.Lock)
		adapter.Install.lockText = string(lock)
	}
	adapter.Digest = digest(string(text) + string(plugin) + adapter.Install.lockText)
	return adapter, err
}

func digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }
