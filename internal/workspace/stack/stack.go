// Package stack detects what a repository is built with, and what that asks of the pod.
package stack

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
)

// The stacks, by the names that a hook's stack field uses.
const (
	Go     = "go"
	Rust   = "rust"
	Node   = "node"
	Python = "python"
	Java   = "java"
	Ruby   = "ruby"
	Make   = "make"
)

// A Stack is one project in the repository. A monorepo has several of a name.
type Stack struct {
	Name string `json:"name"`
	// Dir is "." for the top of the repository.
	Dir string `json:"dir"`
	// Version is the toolchain that the project asks for, and VersionFrom the file that asks.
	Version     string `json:"version,omitempty"`
	VersionFrom string `json:"version_from,omitempty"`
	// Manager is the package manager or build tool, and ManagerVersion the one that the project asks for.
	Manager        string `json:"manager,omitempty"`
	ManagerVersion string `json:"manager_version,omitempty"`
	// Scripts are the names of package.json's scripts, or of a Makefile's targets.
	Scripts []string `json:"scripts,omitempty"`

	// workspace marks a Node project whose scripts stand for the packages below it.
	workspace bool
	prettier  bool
	// edition is Rust's, which rustfmt must be told when it is given one file.
	edition string
	// install is the command that installs what the project's lock file pins.
	install string
	// minimum says that any later toolchain than Version will do.
	minimum bool
	// lockMajor is the package manager's major version that the lock file's format calls for.
	lockMajor string
}

func markers() map[string]string {
	return map[string]string{
		"go.mod": Go, "Cargo.toml": Rust, "package.json": Node,
		"pyproject.toml": Python, "setup.py": Python, "requirements.txt": Python, "Makefile": Make,
		"pom.xml": Java, "build.gradle": Java, "build.gradle.kts": Java, "settings.gradle": Java,
		"settings.gradle.kts": Java, "Gemfile": Ruby,
	}
}

// Pathspecs match the files that can mark a project below the top.
func Pathspecs() []string {
	var specs []string
	for marker := range markers() {
		specs = append(specs, "*/"+marker)
	}
	return specs
}

// Detect returns the checkout's stacks, by folder and then name. Below the top
// only tracked files count, which keeps dependencies and build output out.
func Detect(files compose.OnDisk, tracked []string) []Stack {
	names := markers()
	var stacks []Stack
	for _, file := range append(slices.Sorted(maps.Keys(names)), tracked...) {
		s := Stack{Name: names[path.Base(file)], Dir: path.Dir(file)}
		if s.Name == "" || s.Dir != "." && (s.Name == Make || isSample(s.Dir)) {
			continue
		}
		if text, err := files.Read(file); err == nil {
			s.describe(project{files, s.Dir}, file, text)
			stacks = append(stacks, s)
		}
	}
	slices.SortStableFunc(stacks, func(a, b Stack) int { return strings.Compare(a.key(), b.key()) })
	return slices.CompactFunc(stacks, func(a, b Stack) bool { return a.key() == b.key() })
}

func (s Stack) key() string { return strings.TrimPrefix(s.Dir, ".") + "\x00" + s.Name }

// isSample spots folders whose projects are material, and not the repository's own.
func isSample(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") || strings.HasPrefix(part, "_") ||
			slices.Contains(
				[]string{
					"testdata", "fixtures", "vendor", "node_modules", "third_party", "examples", "example", "docs",
				}, part)
	})
}

// Names returns each stack's name once, in order.
func Names(stacks []Stack) []string {
	var names []string
	for _, s := range stacks {
		names = append(names, s.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
