package stack

import (
	"fmt"
	"go/version"
	"regexp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// Packages are the Debian packages that give the stacks their toolchains. Node is in every image.
func Packages(stacks []Stack) []string {
	toolchains := map[string][]string{
		Go:     {"golang-go"},
		Rust:   {"cargo", "rustfmt", "gcc", "libc6-dev"},
		Python: {"python3", "python3-pip", "python3-venv", "python3-pytest"},
		Make:   {"make"},
	}
	var packages []string
	for _, name := range Names(stacks) {
		packages = append(packages, toolchains[name]...)
	}
	return packages
}

// Env points each toolchain's cache into caches, which a repository's sessions share.
func Env(caches string) map[string]string {
	return map[string]string{
		"GOMODCACHE": caches + "/go/mod", "GOCACHE": caches + "/go/build",
		// Debian turns off the download of the toolchain that go.mod asks for.
		"GOTOOLCHAIN":      "auto",
		"npm_config_cache": caches + "/npm", "npm_config_update_notifier": "false",
		"npm_config_store_dir": caches + "/pnpm",
		"CARGO_HOME":           caches + "/cargo", "PIP_CACHE_DIR": caches + "/pip",
	}
}

// Shims returns a script, by program name, for each package manager that the
// image lacks or has in another version. npx fetches it on first use.
func Shims(stacks []Stack) map[string]string {
	shims := map[string]string{}
	for _, s := range stacks {
		if s.Name != Node || shims[s.Manager] != "" || !s.shimmed() {
			continue
		}
		pkg := s.Manager
		switch {
		case s.ManagerVersion == "" && s.Manager == "pnpm":
			pkg += "@10" // the newest that runs on the image's Node
		case s.ManagerVersion == "":
		case s.Manager == "yarn" && !strings.HasPrefix(s.ManagerVersion, "1."):
			pkg = "@yarnpkg/cli-dist@" + s.ManagerVersion
		default:
			pkg += "@" + s.ManagerVersion
		}
		shims[s.Manager] = fmt.Sprintf(
			"#!/bin/sh\nexec /usr/bin/npx --yes --prefer-offline --package=%s -- %s \"$@\"\n", pkg, s.Manager)
	}
	return shims
}

func (s Stack) shimmed() bool {
	if s.ManagerVersion == "" {
		return s.Manager == "pnpm" || s.Manager == "yarn" || s.Manager == "bun"
	}
	exact, _ := regexp.MatchString(`^\d[\w.-]*$`, s.ManagerVersion)
	return exact && slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, s.Manager)
}

// VersionNotices says where the pod's toolchain is not what the repository asks
// for. have holds the image's versions, and offline that nothing can be fetched.
func VersionNotices(stacks []Stack, have map[string]string, offline bool) []notice.Notice {
	var notices []notice.Notice
	for _, s := range stacks {
		var n notice.Notice
		switch {
		case s.Name == Node && s.ManagerVersion != "" && (offline || !s.shimmed()):
			n = notice.New("toolchain", "package.json asks for %s@%s, and the pod has npm %s",
				s.Manager, s.ManagerVersion, have["npm"]).
				Hinting(
					"pin an exact version of npm, pnpm, yarn or bun, and leave network on so that it can be fetched")
		case s.Name == Node && s.Version != "" && !strings.HasPrefix(have["node"]+".", s.Version+"."):
			n = notice.New("toolchain", "%s asks for Node %.40s, and the pod has %s",
				s.VersionFrom, s.Version, have["node"]).
				Hinting("git omh repo set base_image IMAGE, with a Debian image that has it")
		case s.Name == Go && offline && version.Compare("go"+s.Version, "go"+have["go"]) > 0:
			n = notice.New("toolchain", "%s asks for Go %s, and the pod has %s and no network to fetch it",
				s.VersionFrom, s.Version, have["go"]).
				Hinting("git omh repo set network allowlist")
		}
		if n.Code != "" && !slices.Contains(notices, n) {
			notices = append(notices, n)
		}
	}
	return notices
}
