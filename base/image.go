package base

import (
	_ "embed" // for the recipe
	"strings"
)

// Containerfile is the recipe of every image that omh builds: Debian packages on top of another image.
//
//go:embed Containerfile
var Containerfile string

// DefaultImage is what omh's own image is built on, unless the base_image setting says otherwise.
const DefaultImage = "docker.io/library/debian:trixie-slim"

// ImagePackages returns the Debian packages of omh's own image. Toolchains are mounted, and are not in it.
func ImagePackages() []string {
	return strings.Fields(
		"ca-certificates curl git jq less lsof nano netcat-openbsd openssh-client procps ripgrep unzip xz-utils")
}

// CompilerPackages returns the Debian packages that a stack with native code adds.
func CompilerPackages() []string { return []string{"g++", "gcc", "libc6-dev", "make", "pkgconf"} }

// NeededPrograms returns what a base image must bring if omh can't install packages in it.
func NeededPrograms() []string { return []string{"bash", "git", "jq"} }
