// Package service describes the servers, such as a database, that a session has on its own loopback.
package service

import (
	"bytes"
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed kinds/*.toml
var kindFiles embed.FS

// A Kind is a server that omh runs in the agent's container, from conda-forge's build.
type Kind struct {
	Name    string   `toml:"-"`
	Version int      `toml:"version"`
	Aliases []string `toml:"aliases"`
	// Tools are installed at the service's version. The first is the server.
	Tools []string `toml:"tools"`
	// Images are the names by which a compose file has it.
	Images []string `toml:"images"`
	Port   int      `toml:"port"`
	// Init, Start and Ready are shell commands, in which $data is the service's folder. Init makes that folder.
	Init  string `toml:"init"`
	Start string `toml:"start"`
	Ready string `toml:"ready"`
	// Env tells the agent's programs where it is.
	Env map[string]string `toml:"env"`
}

// Kinds lists the kinds that omh ships.
var Kinds = sync.OnceValue(func() []Kind {
	files, _ := kindFiles.ReadDir("kinds")
	kinds := make([]Kind, len(files))
	for i, file := range files {
		content, _ := kindFiles.ReadFile("kinds/" + file.Name())
		if err := toml.NewDecoder(bytes.NewReader(content)).DisallowUnknownFields().Decode(&kinds[i]); err != nil {
			panic(fmt.Sprintf("the embedded %s: %v", file.Name(), err))
		}
		kinds[i].Name = strings.TrimSuffix(file.Name(), ".toml")
	}
	return kinds
})

// Find looks a kind up by its name or an alias.
func Find(name string) (Kind, bool) {
	for _, kind := range Kinds() {
		if kind.Name == name || slices.Contains(kind.Aliases, name) {
			return kind, true
		}
	}
	return Kind{}, false
}

// Names lists the kinds' names.
func Names() []string {
	var names []string
	for _, kind := range Kinds() {
		names = append(names, kind.Name)
	}
	return names
}
