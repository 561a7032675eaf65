// Package distil shortens the long, successful output of noisy commands before
// the model reads it. A filter names the lines to drop, so a line that nobody
// foresaw, such as a warning, always stays.
package distil

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed filters/*.toml
var filterFiles embed.FS

// A filter is one file in filters.
type filter struct {
	// Commands are the leading words of the commands that it knows.
	Commands []string `toml:"commands"`
	// Unless are globs of the arguments that make the output structured or interactive.
	Unless []string `toml:"unless"`
	// Also names other filters, whose commands this one's may run.
	Also  []string `toml:"also"`
	Noise []noise  `toml:"noise"`
}

// A noise is a kind of line to drop.
type noise struct {
	// What names such lines in the plural, for the count that replaces them.
	What  string `toml:"what"`
	Match string `toml:"match"`
	// Heading keeps the line when the next one stays, since it says whose that is.
	Heading bool `toml:"heading"`
}

var filters = sync.OnceValue(func() []filter {
	names, _ := fs.Glob(filterFiles, "filters/*.toml") // the pattern is well formed
	all := make([]filter, len(names))
	for i, name := range names {
		text, _ := filterFiles.ReadFile(name) // it was just listed
		if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&all[i]); err != nil {
			panic(fmt.Sprintf("the built-in %s: %v", name, err))
		}
	}
	for i := range all {
		for _, other := range all[i].Also {
			all[i].Noise = append(all[i].Noise, all[slices.Index(names, "filters/"+other+".toml")].Noise...)
		}
	}
	return all
})

// noiseOf returns what may be dropped from a command's output, which is nil for an unknown command.
func noiseOf(words []string) []noise {
	if len(words) == 0 {
		return nil
	}
	for _, f := range filters() {
		if f.knows(append([]string{path.Base(words[0])}, words[1:]...)) {
			return f.Noise
		}
	}
	return nil
}

func (f filter) knows(words []string) bool {
	for _, glob := range f.Unless {
		if slices.ContainsFunc(words, func(word string) bool { matched, _ := path.Match(glob, word); return matched }) {
			return false
		}
	}
	return slices.ContainsFunc(f.Commands, func(command string) bool {
		leading := strings.Fields(command)
		return slices.Equal(leading, words[:min(len(leading), len(words))])
	})
}

// Globs is a prefilter for a hook, so that other commands start no process. Each
// is shell source for a pattern of a case statement, to be joined with "|".
func Globs() []string {
	var globs []string
	for _, f := range filters() {
		for _, command := range f.Commands {
			globs = append(globs, "*"+strings.ReplaceAll(command, " ", `\ `)+"*")
		}
	}
	return globs
}
