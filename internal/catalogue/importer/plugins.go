package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/compose/plugin"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// pluginLayout is where a harness keeps plugins of the catalogue's format. They go by NAME@MARKETPLACE.
type pluginLayout struct {
	// Enabled is a table of switches, and Installed one of installations.
	Enabled, Installed struct{ File, Key string }
	// Marketplaces holds a clone of each.
	Marketplaces string
	// Skip lists what the harness itself writes into a plugin's folder.
	Skip []string
}

type installation struct {
	Scope, ProjectPath, InstallPath, Version, GitCommitSha string
}

func (r *reader) readPlugins() {
	if r.Plugins.Installed.File == "" {
		return
	}
	installed, list := r.section(compose.Plugins, r.Plugins.Installed.File, r.Plugins.Installed.Key)
	var enabled table
	switches, settings := r.lookup(r.Plugins.Enabled.File, r.Plugins.Enabled.Key)
	_ = json.Unmarshal(switches, &enabled) // without switches, all are off
	ids := slices.Concat(slices.Collect(maps.Keys(installed)), slices.Collect(maps.Keys(enabled)))
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		name, marketplace, _ := strings.Cut(id, "@")
		f := Found{Kind: compose.Plugins, Name: name, From: list}
		if installed[id] == nil {
			f.From = settings
		}
		in := usersInstallation(installed[id])
		_, absent := os.Stat(in.InstallPath)
		var err error
		switch {
		case plain(enabled[id]) != "true" && in.ProjectPath != "":
			err = fmt.Errorf("it is for %s alone; git omh add there brings it in", r.Home.Label(in.ProjectPath))
		case plain(enabled[id]) != "true":
			err = errors.New("it is not switched on by " + r.Plugins.Enabled.Key)
		case absent != nil:
			err = fmt.Errorf("its files are not on this machine; git omh add --personal URL %s brings it in", name)
		default:
			err = r.readPlugin(&f, in, marketplace)
		}
		r.add(f, err)
	}
}

// usersInstallation prefers the one for every project. Older files have no list.
func usersInstallation(value json.RawMessage) (chosen installation) {
	var all []installation
	if json.Unmarshal(value, &all) != nil {
		_ = json.Unmarshal(value, &chosen) // what is neither has no files
	}
	for _, in := range all {
		if chosen.InstallPath == "" || in.ProjectPath == "" {
			chosen = in
		}
	}
	return chosen
}

// readPlugin copies the installed version, which pins it: the harness's own updates don't reach the copy.
func (r *reader) readPlugin(f *Found, in installation, marketplace string) (err error) {
	f.From = r.Home.Label(in.InstallPath)
	if f.item, err = catalogue.Load(f.Kind, f.Name, in.InstallPath, f.From); err != nil {
		return err
	}
	maps.DeleteFunc(f.item.Files, func(name string, _ catalogue.Content) bool {
		top, _, _ := strings.Cut(name, "/")
		return slices.Contains(r.Plugins.Skip, top) || path.Base(path.Dir(name)) == "__pycache__"
	})
	contents, err := plugin.Read(in.InstallPath, f.From)
	if err != nil {
		return err
	}
	release := fmt.Sprintf("%s@%s at %.12s", f.Name, marketplace, cmp.Or(in.GitCommitSha, in.Version, "no version"))
	f.item.Origin = &compose.Origin{Harness: r.adapter.Name, Release: release}
	if contents.Others != nil {
		f.Note = fmt.Sprintf("only %s gets its %s", r.adapter.Title, strings.Join(contents.Others, ", "))
	}
	return r.completeManifest(f.item, marketplace)
}

// completeManifest adds what only the plugin's marketplace says of it.
func (r *reader) completeManifest(item catalogue.Item, marketplace string) error {
	file := filepath.Join(r.place(r.Plugins.Marketplaces), marketplace, plugin.MarketplaceFile)
	text, _ := textfile.Read(file, file)
	listings, _ := plugin.ReadMarketplace(text, file) // most plugins need nothing from it
	for _, listing := range listings {
		if listing.Name != item.Name {
			continue
		}
		maps.DeleteFunc(item.Files, func(name string, _ catalogue.Content) bool { return listing.Omits(name) })
		manifest, err := listing.Manifest(item.Files[plugin.ManifestFile].Bytes)
		item.SetManifest(manifest)
		return err
	}
	return nil
}
