package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/internal/pod/pin"
)

// A release is what the registry says of one version of a package.
type release struct {
	Version              string
	Dist                 struct{ Integrity string }
	Dependencies         map[string]string
	OptionalDependencies map[string]string
}

func npm(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "npm", append(args, "--ignore-scripts", "--loglevel=error", "--prefer-online")...)
	cmd.Dir = dir
	if bundle := image.CABundle(); bundle != "" {
		cmd.Env = append([]string{"NODE_EXTRA_CA_CERTS=" + bundle}, cmd.Environ()...) // Node ignores the system's
	}
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("npm %s: %w: %s", strings.Join(args, " "), err, exit.Stderr)
	}
	return output, err
}

func view(ctx context.Context, spec string) (r release, err error) {
	output, err := npm(ctx, os.TempDir(), "view", spec, "--json")
	if err != nil {
		return r, err
	}
	if json.Unmarshal(output, &r) != nil || !strings.HasPrefix(r.Dist.Integrity, "sha512-") {
		return r, fmt.Errorf("the registry has no sha512 checksum for %s", spec)
	}
	return r, nil
}

// newestVersion is the one that the package's makers have tagged as latest.
func newestVersion(ctx context.Context, install adapters.Install) (string, error) {
	latest, err := view(ctx, install.Spec("x64", "").Name+"@latest")
	return latest.Version, err
}

// relock locks the same dependencies again, at the versions that a release asks for.
func relock(ctx context.Context, text string, published release) (string, error) {
	lock, err := pin.ParseLock(text)
	if err != nil {
		return "", err
	}
	wanted := pin.Locked{Dependencies: map[string]string{}}
	for name := range lock.Packages[""].Dependencies {
		if spec := cmp.Or(published.Dependencies[name], published.OptionalDependencies[name]); spec != "" {
			wanted.Dependencies[name] = spec
		}
	}
	// Parsing refuses a dependency that npm would build by running its scripts, and a lock with none left.
	lock, err = pin.ParseLock(pin.Lock{Version: 3, Packages: map[string]pin.Locked{"": wanted}}.Text())
	if err != nil {
		return "", fmt.Errorf("the lock for %s: %w", published.Version, err)
	}
	dir, err := os.MkdirTemp("", "omh-lock-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "package.json"), []byte(lock.Manifest()), 0o644); err != nil {
		return "", err
	}
	if _, err := npm(ctx, dir, "install", "--package-lock-only", "--no-audit"); err != nil {
		return "", err
	}
	content, err := os.ReadFile(filepath.Join(dir, "package-lock.json"))
	if err != nil {
		return "", err
	}
	if lock, err = pin.ParseLock(string(content)); err != nil {
		return "", fmt.Errorf("the lock for %s: %w", published.Version, err)
	}
	lock.Packages[""] = wanted // npm adds the folder's name
	return lock.Text(), nil
}
