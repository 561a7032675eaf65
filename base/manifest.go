// Package base is omh's own content: the manifest of features, and the recipe of its images.
package base

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/hooks"
)

//go:embed manifest/*.toml
var manifestFiles embed.FS

// A Feature is a set of entries that is wholly on or wholly off.
type Feature struct {
	Version int    `toml:"version" json:"version"`
	Name    string `toml:"feature" json:"name"`
	Summary string `toml:"summary" json:"summary"`
	// Notice is a string that several entries share, for each value of the git setting.
	Notice map[string]string `toml:"notice" json:"-"`
	// Logins are the files that the guard keeps commands from reading.
	Logins  []string `toml:"logins" json:"-"`
	Entries []Entry  `toml:"entry" json:"entries"`
}

// An Entry is one piece of omh's own content, with its case for being there.
type Entry struct {
	Name      string   `toml:"name" json:"name"`
	Kind      string   `toml:"kind" json:"kind"`
	Feature   string   `toml:"-" json:"feature"`
	Because   string   `toml:"because" json:"because"`
	Remove    string   `toml:"remove" json:"remove"`
	InsteadOf string   `toml:"instead_of" json:"instead_of"`
	Measured  Measured `toml:"measured" json:"measured"`

	// The content, of which an entry has the one that its kind calls for.
	Text   string            `toml:"text" json:"-"`
	Hooks  []hooks.OwnSource `toml:"hook" json:"-"`
	Server []string          `toml:"server" json:"-"`
}

// Measured is what an entry puts into the model's context.
type Measured struct {
	// Bytes is the most that it adds each time, leaving out what variables hold.
	Bytes int `toml:"bytes" json:"bytes"`
	// Paid is "always", "start" (at each session start), "call" (when the hook fires) or "never".
	Paid string `toml:"paid" json:"paid"`
	Note string `toml:"note" json:"note"`
}

// Features returns the manifest, in name order.
var Features = sync.OnceValue(func() []Feature {
	paths, _ := fs.Glob(manifestFiles, "manifest/*.toml")
	features := make([]Feature, len(paths))
	for i, path := range paths {
		content, _ := manifestFiles.ReadFile(path)
		features[i] = decodeFeature(path, content)
	}
	return features
})

func decodeFeature(path string, content []byte) (feature Feature) {
	if err := toml.NewDecoder(bytes.NewReader(content)).DisallowUnknownFields().Decode(&feature); err != nil {
		panic(fmt.Sprintf("the embedded %s: %v", path, err))
	}
	for i := range feature.Entries {
		feature.Entries[i].Feature = feature.Name
	}
	return feature
}

// FindFeature looks a feature up by name.
func FindFeature(name string) (Feature, bool) {
	for _, feature := range Features() {
		if feature.Name == name {
			return feature, true
		}
	}
	return Feature{}, false
}

// FeatureNames lists the features.
func FeatureNames() []string {
	var names []string
	for _, feature := range Features() {
		names = append(names, feature.Name)
	}
	return names
}

// FindEntry looks an entry up by name, in any letter case.
func FindEntry(name string) (Entry, bool) {
	for _, feature := range Features() {
		for _, entry := range feature.Entries {
			if strings.EqualFold(entry.Name, name) {
				return entry, true
			}
		}
	}
	return Entry{}, false
}
