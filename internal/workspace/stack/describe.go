package stack

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/git-omh/git-omh/compose"
)

// A project reads the files that speak for one folder: its own, or else those at the top.
type project struct {
	files compose.OnDisk
	dir   string
}

// find returns the first of the files that exists, or "".
func (p project) find(names ...string) (file, text string) {
	for _, dir := range slices.Compact([]string{p.dir, "."}) {
		for _, name := range names {
			if text, err := p.files.Read(path.Join(dir, name)); err == nil {
				return path.Join(dir, name), text
			}
		}
	}
	return "", ""
}

// head returns the start of a file in dir. A lock file is often too large to read whole.
func (p project) head(dir, name string) (text string, found bool) {
	root, err := os.OpenRoot(string(p.files))
	if err != nil {
		return "", false
	}
	defer root.Close()
	file, err := root.OpenFile(path.Join(dir, name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", false
	}
	defer file.Close()
	start := make([]byte, 512)
	size, _ := file.Read(start)
	return string(start[:size]), true
}

func (p project) has(name string) bool {
	_, found := p.head(p.dir, name)
	return found
}

// firstMatch returns the first group of a pattern's first match. It reads a
// manifest well enough to find one value, also where its own tool would reject it.
func firstMatch(pattern, text string) string {
	if found := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}

// firstLine returns what a version file says, without its comments.
func firstLine(text string) string {
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if line != "" {
			return line
		}
	}
	return ""
}

// pin notes the version that a file asks for, unless a more exact file has spoken.
func (s *Stack) pin(file, version string) {
	if s.Version == "" && version != "" {
		s.Version, s.VersionFrom = version, file
	}
}

func (s *Stack) pinFrom(p project, names ...string) {
	file, text := p.find(names...)
	s.pin(file, strings.TrimPrefix(firstLine(text), "v"))
}

func (s *Stack) describe(p project, file, text string) {
	switch s.Name {
	case Go:
		for line := range strings.Lines(text) {
			if words := strings.Fields(line); len(words) >= 2 && (words[0] == "go" || words[0] == "toolchain") {
				s.Version, s.VersionFrom = strings.TrimPrefix(words[1], "go"), file
				s.minimum = words[0] == "go"
			}
		}
	case Node:
		s.describeNode(p, file, text)
	case Python:
		s.describePython(p)
	case Rust:
		s.edition = firstMatch(`^edition\s*=\s*["'](\d{4})["']`, text)
		pinFile, pinText := p.find("rust-toolchain.toml", "rust-toolchain")
		s.pin(pinFile, cmp.Or(firstMatch(`^\s*channel\s*=\s*["'](.+?)["']`, pinText), firstMatch(`\A([\w.-]+)\s*\z`, pinText)))
	case Java:
		s.pinFrom(p, ".java-version")
		s.Version = strings.TrimPrefix(s.Version, "1.") // 1.8 is Java 8
		s.Manager = "maven"
		if path.Base(file) != "pom.xml" {
			_, wrapper := p.find("gradle/wrapper/gradle-wrapper.properties")
			s.Manager, s.ManagerVersion = "gradle", firstMatch(`gradle-([\d.]+)-(?:bin|all)`, wrapper)
		}
	case Ruby:
		s.pinFrom(p, ".ruby-version")
		s.pin(file, firstMatch(`^ruby\s+["'](.+?)["']`, text))
		s.install = "bundle install"
		if p.has(".rspec") {
			s.Scripts = []string{"rspec"}
		} else if p.has("Rakefile") {
			s.Scripts = []string{"rake"}
		}
	case Make:
		for _, rule := range regexp.MustCompile(`(?m)^(\w[\w -]*)::?(?:[^:=]|$)`).FindAllStringSubmatch(text, -1) {
			s.Scripts = append(s.Scripts, strings.Fields(rule[1])...)
		}
	}
}

func (s *Stack) describePython(p project) {
	s.pinFrom(p, ".python-version")
	file, text := p.find("pyproject.toml")
	s.pin(file, firstMatch(`^requires-python\s*=\s*["'](.+?)["']`, text))
	switch {
	case p.has("uv.lock"):
		s.Manager, s.install = "uv", "uv sync --frozen"
	case p.has("requirements.txt"):
		s.install = "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt"
	}
}

func (s *Stack) describeNode(p project, file, text string) {
	var manifest struct {
		PackageManager                    string
		Scripts, DevDependencies, Engines map[string]string
		Workspaces                        json.RawMessage
	}
	_ = json.Unmarshal([]byte(text), &manifest) // a broken package.json is for npm to report
	for name, script := range manifest.Scripts {
		// npm init writes a test script that only fails.
		if !strings.Contains(script, "no test specified") {
			s.Scripts = append(s.Scripts, name)
		}
	}
	slices.Sort(s.Scripts)
	s.workspace = manifest.Workspaces != nil || p.has("pnpm-workspace.yaml")
	s.prettier = manifest.DevDependencies["prettier"] != ""
	s.pinFrom(p, ".nvmrc", ".node-version")
	s.pin(file, manifest.Engines["node"])

	pinned, _, _ := strings.Cut(manifest.PackageManager, "+")
	// The name becomes a tool's, and any other could name a source that needs trust.
	if name, version, _ := strings.Cut(pinned, "@"); slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, name) {
		s.Manager, s.ManagerVersion = name, version
	}
	for _, dir := range slices.Compact([]string{s.Dir, "."}) {
		s.readLockFile(p, dir)
	}
	s.Manager = cmp.Or(s.Manager, "npm")
	if s.ManagerVersion == "" && s.lockMajor == "" && s.Manager != "npm" {
		s.ManagerVersion = manifest.Engines[s.Manager]
	}
}

// readLockFile finds which package manager, and which major version of it, wrote the lock file in dir.
func (s *Stack) readLockFile(p project, dir string) {
	for _, lock := range []struct{ file, manager, install string }{
		{"pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"},
		{"yarn.lock", "yarn", "yarn install --frozen-lockfile"},
		{"bun.lock", "bun", "bun install --frozen-lockfile"},
		{"bun.lockb", "bun", "bun install --frozen-lockfile"},
		{"package-lock.json", "npm", "npm ci"},
	} {
		start, found := p.head(dir, lock.file)
		if !found || s.Manager != "" && s.Manager != lock.manager {
			continue
		}
		s.Manager = lock.manager
		switch {
		case strings.Contains(start, "__metadata:"):
			s.lockMajor, lock.install = "4", "yarn install --immutable"
		case strings.HasPrefix(start, "lockfileVersion: 5"):
			s.lockMajor = "7"
		case strings.HasPrefix(start, "lockfileVersion: '6"):
			s.lockMajor = "8"
		}
		if dir == s.Dir {
			s.install = lock.install
		}
		return
	}
}
