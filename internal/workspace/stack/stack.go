// Package stack detects what a repository is built with, and what that asks of the pod.
package stack

import (
	"context"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/gitops"
)

// The stacks, by the names that a hook's stack field uses.
const (
	Go     = "go"
	Rust   = "rust"
	Node   = "node"
	Python = "python"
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
	// Manager is Node's package manager, and ManagerVersion what packageManager pins.
	Manager        string `json:"manager,omitempty"`
	ManagerVersion string `json:"manager_version,omitempty"`
	// Scripts are the names of package.json's scripts, or of a Makefile's targets.
	Scripts []string `json:"scripts,omitempty"`

	// workspace marks a Node project whose scripts stand for the packages below it.
	workspace bool
	prettier  bool
	// edition is Rust's, which rustfmt must be told when it is given one file.
	edition string
}

func markers() map[string]string {
	return map[string]string{
		"go.mod": Go, "Cargo.toml": Rust, "package.json": Node,
		"pyproject.toml": Python, "setup.py": Python, "requirements.txt": Python, "Makefile": Make,
	}
}

// Detect returns the checkout's stacks, by folder and then name. Below the top
// only tracked files count, which keeps dependencies and build output out.
func Detect(ctx context.Context, repo *gitops.Repo) ([]Stack, error) {
	files, names := compose.OnDisk(repo.Root), markers()
	args := []string{"ls-files", "-z", "--"}
	var candidates []string
	for marker := range names {
		args, candidates = append(args, "*/"+marker), append(candidates, marker)
	}
	tracked, err := repo.Fields(ctx, args...)
	if err != nil {
		return nil, err
	}
	var stacks []Stack
	for _, file := range append(candidates, tracked...) {
		s := Stack{Name: names[path.Base(file)], Dir: path.Dir(file)}
		if s.Dir != "." && (s.Name == Make || isSample(s.Dir)) {
			continue
		}
		if text, err := files.Read(file); err == nil {
			s.describe(files, file, text)
			stacks = append(stacks, s)
		}
	}
	slices.SortFunc(stacks, func(a, b Stack) int { return strings.Compare(a.key(), b.key()) })
	return slices.CompactFunc(stacks, func(a, b Stack) bool { return a.key() == b.key() }), nil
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

var (
	rustEdition = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^edition\s*=\s*["'](\d{4})["']`)
	})
	makeRule = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(\w[\w -]*)::?(?:[^:=]|$)`) })
)

func (s *Stack) describe(files compose.OnDisk, file, text string) {
	switch s.Name {
	case Go:
		for line := range strings.Lines(text) {
			if words := strings.Fields(line); len(words) >= 2 && (words[0] == "go" || words[0] == "toolchain") {
				s.Version, s.VersionFrom = strings.TrimPrefix(words[1], "go"), file
			}
		}
	case Node:
		s.describeNode(files, text)
	case Rust:
		if found := rustEdition().FindStringSubmatch(text); found != nil {
			s.edition = found[1]
		}
	case Make:
		for _, rule := range makeRule().FindAllStringSubmatch(text, -1) {
			s.Scripts = append(s.Scripts, strings.Fields(rule[1])...)
		}
	}
}

func (s *Stack) describeNode(files compose.OnDisk, text string) {
	var manifest struct {
		PackageManager           string
		Scripts, DevDependencies map[string]string
		Workspaces               json.RawMessage
	}
	_ = json.Unmarshal([]byte(text), &manifest) // a broken package.json is for npm to report
	for name, script := range manifest.Scripts {
		// npm init writes a test script that only fails.
		if !strings.Contains(script, "no test specified") {
			s.Scripts = append(s.Scripts, name)
		}
	}
	_, err := files.Read(path.Join(s.Dir, "pnpm-workspace.yaml"))
	s.workspace, s.prettier = manifest.Workspaces != nil || err == nil, manifest.DevDependencies["prettier"] != ""
	slices.Sort(s.Scripts)
	pinned, _, _ := strings.Cut(manifest.PackageManager, "+")
	s.Manager, s.ManagerVersion, _ = strings.Cut(pinned, "@")
	for _, dir := range []string{s.Dir, "."} {
		names, _ := files.List(dir)
		for _, lock := range [][2]string{
			{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"package-lock.json", "npm"},
		} {
			if s.Manager == "" && slices.Contains(names, lock[0]) {
				s.Manager = lock[1]
			}
		}
		for _, name := range []string{".nvmrc", ".node-version"} {
			if version, err := files.Read(path.Join(dir, name)); err == nil && s.Version == "" {
				s.Version, s.VersionFrom = strings.TrimPrefix(strings.TrimSpace(version), "v"), path.Join(dir, name)
			}
		}
	}
	if s.Manager == "" {
		s.Manager = "npm"
	}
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
