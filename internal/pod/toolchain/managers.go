package toolchain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/internal/pod/pin"
	"github.com/git-omh/git-omh/internal/pod/tool"
)

// A Manager is a package manager for Node, as its makers publish it on npm.
type Manager struct {
	Name    string
	Package pin.Package
	// Programs maps each program's name to a shell command, in which $dir is the package's folder.
	Programs map[string]string
}

// IsManager reports whether FindManager knows a name.
func IsManager(name string) bool {
	return slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, name)
}

// FindManager returns a package manager at an exact version, or else at the known release that fits it best.
func FindManager(name, version, goarch string) Manager {
	releases := map[string][]string{ // the first is the default
		"npm":  {"11.19.1", "9.9.4", "10.9.4"},
		"pnpm": {"10.34.10", "7.33.7", "8.15.9", "9.15.9", "11.29.1", "12.30.1"},
		"yarn": {"1.22.22", "3.8.7", "4.19.0"},
		"bun":  {"1.5.0"},
	}[name]
	m := Manager{Name: name, Package: pin.Package{Name: name, Version: version}}
	if m.Package.Validate() != nil {
		m.Package.Version, _ = tool.Definition{Default: releases[0]}.Choose(releases, version)
	}
	majorText, _, _ := strings.Cut(m.Package.Version, ".")
	major, _ := strconv.Atoi(majorText)
	arch := map[string]string{"amd64": "x64", "arm64": "arm64"}[goarch]

	switch {
	case name == "npm":
		m.Programs = map[string]string{"npm": "node $dir/bin/npm-cli.js", "npx": "node $dir/bin/npx-cli.js"}
	case name == "pnpm" && major < 12:
		m.Programs = map[string]string{"pnpm": "node $dir/bin/pnpm.cjs", "pnpx": "node $dir/bin/pnpx.cjs"}
	case name == "pnpm":
		m.Package.Name = "@pnpm/exe.linux-" + arch
		m.Programs = map[string]string{"pnpm": "$dir/pnpm", "pnpx": "$dir/pnpm dlx"}
	case name == "yarn":
		if major > 1 {
			m.Package.Name = "@yarnpkg/cli-dist"
		}
		m.Programs = map[string]string{"yarn": "node $dir/bin/yarn.js"}
	case name == "bun":
		m.Package.Name = "@oven/bun-linux-" + strings.Replace(arch, "arm64", "aarch64", 1)
		m.Programs = map[string]string{"bun": "$dir/bin/bun", "bunx": "$dir/bin/bun x"}
	}
	return m
}
