package stack

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/tool"
)

// Tools returns what the stacks ask for. Where two ask for one tool, the first to name a version counts.
func Tools(stacks []Stack) []tool.Request {
	var requests []tool.Request
	for _, s := range stacks {
		version := s.Version
		if s.minimum {
			version = ">=" + version
		}
		if s.Name != Make {
			requests = append(requests, tool.Request{Name: s.Name, Version: version, From: s.VersionFrom})
		}
		switch {
		case s.Name == Python:
			requests = append(requests, tool.Request{Name: "uv"}, tool.Request{Name: "pytest"})
		case s.Name == Node && s.Manager == "npm" && s.ManagerVersion == "":
			// Node brings its own.
		case s.Manager != "":
			manager := tool.Request{Name: s.Manager, Version: cmp.Or(s.ManagerVersion, s.lockMajor)}
			if s.ManagerVersion != "" {
				manager.From = path.Join(s.Dir, map[string]string{Node: "package.json", Java: "gradle/wrapper"}[s.Name])
			}
			requests = append(requests, manager)
		}
	}
	return requests
}

// Setup returns the command that installs what the stacks' lock files pin, or "".
func Setup(stacks []Stack) string {
	var commands []string
	for _, s := range stacks {
		switch {
		case s.install == "":
		case s.Dir == ".":
			commands = append(commands, s.install)
		case !slices.ContainsFunc(stacks, func(top Stack) bool { return top.Dir == "." && top.Name == s.Name }):
			commands = append(commands, "("+notice.ShellCode("cd", "./"+s.Dir)+" && "+s.install+")")
		}
	}
	return strings.Join(commands, " && ")
}

// Env points each toolchain's cache into caches, which a repository's sessions share.
func Env(caches string) map[string]string {
	return map[string]string{
		"GOMODCACHE":                 caches + "/go/mod",
		"GOCACHE":                    caches + "/go/build",
		"npm_config_cache":           caches + "/npm",
		"npm_config_update_notifier": "false",
		"pnpm_config_store_dir":      caches + "/pnpm",
		"PNPM_HOME":                  caches + "/pnpm-home",
		"YARN_GLOBAL_FOLDER":         caches + "/yarn",
		"YARN_ENABLE_TELEMETRY":      "0",
		"BUN_INSTALL_CACHE_DIR":      caches + "/bun",
		"CARGO_HOME":                 caches + "/cargo",
		"PIP_CACHE_DIR":              caches + "/pip",
		"UV_CACHE_DIR":               caches + "/uv",
		// The cache and the worktree are different mounts, so uv can't link between them.
		"UV_LINK_MODE":     "copy",
		"GEM_HOME":         caches + "/gems",
		"GRADLE_USER_HOME": caches + "/gradle",
	}
}
