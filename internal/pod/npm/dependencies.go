package npm

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/pin"
)

// addDependencies has npm install exactly what the package's lock holds, and moves that into dir.
// npm checks each archive against the lock.
func (i Installer) addDependencies(ctx context.Context, p pin.Package, work, dir string) error {
	lock, err := pin.ParseLock(p.Lock)
	if err != nil {
		return err
	}
	err = errors.Join(
		os.WriteFile(filepath.Join(work, "package.json"), []byte(lock.Manifest()), 0o644),
		os.WriteFile(filepath.Join(work, "package-lock.json"), []byte(lock.Text()), 0o644),
	)
	if err != nil {
		return err
	}
	// The packages are for a pod, whatever the host is and whatever the user's .npmrc leaves out.
	args := []string{
		"ci", "--os=linux", "--libc=glibc", "--include=optional", "--package-lock", "--no-bin-links", "--no-audit", "--no-fund",
	}
	if p.CPU != "" {
		args = append(args, "--cpu="+p.CPU)
	}
	complaint, err := i.npm(ctx, work, args...)
	if err != nil {
		return err
	}
	if complaint != "" {
		return notice.Errorf("npm can't install its dependencies: %s", summary(complaint)).
			Hinting("check the network, the registry in ~/.npmrc, and the adapter's lock; then run the command again")
	}
	return moveModules(filepath.Join(work, "node_modules"), filepath.Join(dir, "node_modules"))
}

// moveModules moves each package of one node_modules into another. One that is bundled there already stays.
func moveModules(from, to string) error {
	entries, err := os.ReadDir(from)
	if err = errors.Join(err, os.MkdirAll(to, 0o755)); err != nil {
		return err
	}
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		if _, absent := os.Lstat(target); absent != nil {
			err = errors.Join(err, os.Rename(source, target))
		} else if strings.HasPrefix(entry.Name(), "@") {
			err = errors.Join(err, moveModules(source, target))
		}
	}
	return err
}
