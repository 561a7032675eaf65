// Package astgrep pins the parser that the code graph's rules are written for.
package astgrep

import (
	"context"
	"path/filepath"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/npm"
	"github.com/git-omh/git-omh/internal/pod/pin"
)

const version = "0.51.3"

// Package returns ast-grep for Linux on an architecture, as Go names it.
func Package(goarch string) (pin.Package, error) {
	switch goarch {
	case "amd64":
		return pin.Package{
			Name:      "@ast-grep/cli-linux-x64-gnu",
			Version:   version,
			Integrity: "sha512-7mKLyI664ntH+/U/a0KVopsSKxUFwz6YT80FW0kMt5reMoBqeEJdkO3p1Ub1p25Usv2EWHz6FbCxipHO2MZerg==",
		}, nil
	case "arm64":
		return pin.Package{
			Name:      "@ast-grep/cli-linux-arm64-gnu",
			Version:   version,
			Integrity: "sha512-a/nx/DvXUERIV+vEcdfeHLUsYG+/oTWZFdLBsmMhz5IQKwTTvMWNQDj1uDx6ReqJNYpcZhjn8TBq9erTHiiRSw==",
		}, nil
	}
	return pin.Package{}, notice.Errorf("ast-grep has no build for %s", goarch).
		Hinting("git omh repo disable codegraph")
}

// Ensure installs ast-grep unless it is there, and returns the path of its program.
func Ensure(ctx context.Context, installer npm.Installer, goarch string) (string, error) {
	pinned, err := Package(goarch)
	if err != nil {
		return "", err
	}
	dir, err := installer.Ensure(ctx, pinned)
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "ast-grep"), nil
}
