package plugin

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/textfile"
)

// A Listing is one plugin of a marketplace.
type Listing struct {
	Name string
	// Path is its folder, in the marketplace or else in the repository at URL. It is empty if it has neither.
	Path string
	// URL is a git repository, with the pinned #REF if there is one.
	URL string

	entry fields
}

// ReadMarketplace lists the plugins in the text of a MarketplaceFile.
func ReadMarketplace(text, label string) ([]Listing, error) {
	doc, err := textfile.ParseJSON(text, label)
	if err != nil {
		return nil, err
	}
	var marketplace struct {
		Metadata struct{ PluginRoot string }
		Plugins  []fields
	}
	if err := doc.Decode(&marketplace); err != nil {
		return nil, err
	}
	listings := make([]Listing, len(marketplace.Plugins))
	for i, entry := range marketplace.Plugins {
		listings[i] = readListing(entry, marketplace.Metadata.PluginRoot)
	}
	return listings, nil
}

func readListing(entry fields, root string) Listing {
	l := Listing{entry: entry}
	_ = json.Unmarshal(entry["name"], &l.Name) // an empty name is refused as any invalid one is
	var folder string
	var remote struct{ Repo, URL, Path, Ref, SHA string }
	if json.Unmarshal(entry["source"], &folder) == nil {
		if !strings.HasPrefix(folder, ".") {
			folder = path.Join(root, folder)
		}
		if fs.ValidPath(path.Clean(folder)) {
			l.Path = path.Clean(folder)
		}
	} else if json.Unmarshal(entry["source"], &remote) == nil && remote.Repo+remote.URL != "" {
		l.URL, l.Path = cmp.Or(remote.URL, remote.Repo), path.Clean(remote.Path)
		if !strings.Contains(l.URL, ":") {
			l.URL = "https://github.com/" + l.URL
		}
		if ref := cmp.Or(remote.SHA, remote.Ref); ref != "" {
			l.URL += "#" + ref
		}
	}
	return l
}

// Manifest returns the ManifestFile that stands for the plugin without its marketplace, given the
// one that it has, if any. A listing may declare parts that the plugin's own manifest doesn't.
func (l Listing) Manifest(own []byte) ([]byte, error) {
	manifest := fields{}
	if own != nil && json.Unmarshal(own, &manifest) != nil {
		return own, nil //nolint:nilerr // reading the plugin reports it, with the line
	}
	keys := []string{"commands", "agents", "skills", "hooks", serversKey, "lspServers", "outputStyles"}
	if own == nil {
		keys = append(keys, "name", "version", "description")
	}
	added := maps.Clone(l.entry)
	maps.DeleteFunc(added, func(key string, _ json.RawMessage) bool {
		return manifest[key] != nil || !slices.Contains(keys, key)
	})
	if len(added) == 0 && own != nil {
		return own, nil
	}
	maps.Copy(added, manifest)
	text, err := textfile.EncodeJSON(added, "", "  ")
	return []byte(text), err
}

// Omits reports whether a file of the listing's folder is a skill of some other plugin.
// Several plugins may share the top of their marketplace, each listing its own skills.
func (l Listing) Omits(file string) bool {
	var skills []string
	if l.Path != "." || !strings.HasPrefix(file, "skills/") || json.Unmarshal(l.entry["skills"], &skills) != nil {
		return false
	}
	return !slices.ContainsFunc(skills, func(skill string) bool {
		return path.Clean(skill) == "." || strings.HasPrefix(file, path.Clean(skill)+"/")
	})
}

// NameIn returns the name in a manifest, or "".
func NameIn(manifest []byte) string {
	var named struct{ Name string }
	text, _ := textfile.Decode(manifest, "")
	_ = json.Unmarshal([]byte(text), &named) // reading the plugin reports a fault
	return named.Name
}
