// Package tool names the programs that are mounted into a pod, and chooses their versions. It installs nothing.
package tool

import (
	"bytes"
	"cmp"
	_ "embed" // for the definitions
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pelletier/go-toml/v2"
)

// A Request asks for a tool.
type Request struct {
	// Name is omh's name for it, a conda-forge package, or BACKEND:NAME for another of mise's back ends.
	Name string `json:"name"`
	// Version is a release, its first numbers, or a range. Empty is a supported release.
	Version string `json:"version,omitempty"`
	// From is the file or setting that asks.
	From string `json:"from,omitempty"`
}

var namePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[a-z0-9][a-z0-9._+-]{0,63}|[a-z0-9]+:[@\w][\w@./+-]{0,127})$`)
})

// New checks a tool's name, and gives it the spelling that omh uses.
func New(name, version, from string) (Request, error) {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "conda:"), "core:")
	if !namePattern().MatchString(name) || strings.HasPrefix(name, "conda:") {
		return Request{}, fmt.Errorf("%.80q is not the name of a tool", name)
	}
	if len(version) > 100 || strings.ContainsFunc(version, unicode.IsControl) {
		return Request{}, fmt.Errorf("%.80q is not a version of %s", version, name)
	}
	return Request{Name: Define(name).Name, Version: strings.TrimSpace(version), From: from}, nil
}

// Parse reads NAME or NAME@VERSION.
func Parse(word string) (Request, error) {
	at := strings.LastIndex(word, "@")
	if at <= 0 || word[at-1] == ':' { // as in npm:@scope/name
		return New(word, "", "")
	}
	return New(word[:at], word[at+1:], "")
}

func (r Request) String() string {
	if r.Version == "" {
		return r.Name
	}
	return r.Name + "@" + r.Version
}

// Foreign reports whether the tool comes from somewhere other than conda-forge.
func (r Request) Foreign() bool { return strings.Contains(r.Name, ":") }

// Merge keeps one request for each tool: the first that names a version, or else the first.
func Merge(lists ...[]Request) []Request {
	var merged []Request
	for _, request := range slices.Concat(lists...) {
		at := slices.IndexFunc(merged, func(other Request) bool { return other.Name == request.Name })
		if at < 0 {
			merged = append(merged, request)
		} else if merged[at].Version == "" && request.Version != "" {
			merged[at] = request
		}
	}
	return merged
}

// A Definition is what omh knows about a tool.
type Definition struct {
	Name    string   `toml:"name"`
	Aliases []string `toml:"aliases"`
	// Package is conda-forge's name for it, where that differs.
	Package string `toml:"package"`
	// Default starts the releases that are taken when nothing pins one. Empty is the newest.
	Default   string            `toml:"default"`
	Codenames map[string]string `toml:"codenames"`
	// Provides are the programs for which a hook or a server gets the tool unasked.
	Provides []string `toml:"provides"`
	// Compiles says that its packages may need a C compiler.
	Compiles bool `toml:"compiles"`
	// AfterInstall is a shell script that runs once, in the tool's folder.
	AfterInstall string            `toml:"after_install"`
	Env          map[string]string `toml:"env"`
	// Debian lists the packages that go into the image, for a tool that can't be mounted.
	Debian []string `toml:"debian"`
	// Known is false for a tool that omh has only the name of.
	Known bool `toml:"-"`
}

//go:embed tools.toml
var definitionsFile []byte

var definitions = sync.OnceValue(func() []Definition {
	var file struct {
		Version int          `toml:"version"`
		Tools   []Definition `toml:"tool"`
	}
	if err := toml.NewDecoder(bytes.NewReader(definitionsFile)).DisallowUnknownFields().Decode(&file); err != nil {
		panic(fmt.Sprintf("the embedded tools.toml: %v", err))
	}
	return file.Tools
})

// Define returns what is known about the tool with that name or alias.
func Define(name string) Definition {
	for _, d := range definitions() {
		if d.Name == name || slices.Contains(d.Aliases, name) {
			d.Known = true
			d.Package = cmp.Or(d.Package, d.Name)
			return d
		}
	}
	return Definition{Name: name, Package: name}
}

// Providing returns the name of the tool that has a program, or "".
func Providing(program string) string {
	for _, d := range definitions() {
		if slices.Contains(d.Provides, program) {
			return d.Name
		}
	}
	return ""
}

// Interpreting returns the tools that a launch adds, with no setting, for a script that is written for program.
func Interpreting(program string) []Request {
	switch name := Providing(program); name {
	case "uv":
		return []Request{{Name: name}, {Name: "python"}}
	case "python", "ruby":
		return []Request{{Name: name}}
	}
	return nil
}
