package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/dev/support"
	"github.com/git-omh/git-omh/internal/doctor"
)

const adaptersDir = "adapters/harnesses"

// An updater collects the changes to a checkout.
type updater struct {
	checkout fs.FS
	// prove runs doctor on a harness, with files laid over its built-in adapter.
	prove func(ctx context.Context, harness string, files map[string]string) (doctor.Result, error)
	log   io.Writer
	// changed leads from a file's path to its new text.
	changed map[string]string
}

func (u *updater) read(file string) (string, error) {
	if text, isChanged := u.changed[file]; isChanged {
		return text, nil
	}
	content, err := fs.ReadFile(u.checkout, file)
	return string(content), err
}

// update keeps the harness's newest release if it is as good as the pinned one.
func (u *updater) update(ctx context.Context, adapter *adapters.Adapter) error {
	pinned := adapter.Install.Version
	newest, err := newestVersion(ctx, adapter.Install)
	if err != nil {
		return err
	}
	if semver.Compare("v"+newest, "v"+pinned) <= 0 {
		fmt.Fprintf(u.log, "%s: %s is the newest\n", adapter.Name, pinned)
		return nil
	}
	files, err := u.pinnedTo(ctx, adapter, newest)
	if err != nil {
		return err
	}
	fmt.Fprintf(u.log, "%s: running doctor on %s and on %s\n", adapter.Name, pinned, newest)
	before, err := u.prove(ctx, adapter.Name, nil)
	if err != nil {
		return err
	}
	if before.Tier == doctor.NoTier {
		return errors.New("doctor proves nothing of the pinned version here, so there is nothing to compare with")
	}
	after, err := u.prove(ctx, adapter.Name, files)
	if err != nil {
		return err
	}
	if lost := losses(before, after); lost != nil {
		fmt.Fprintf(u.log, "%s: stays at %s, since %s loses:\n  %s\n", adapter.Name, pinned, newest,
			strings.Join(lost, "\n  "))
		return nil
	}
	page, err := u.read(support.Page)
	if err != nil {
		return err
	}
	u.changed[support.Page] = support.With(page, []doctor.Result{after})
	for name, text := range files {
		u.changed[path.Join(adaptersDir, name)] = text
	}
	fmt.Fprintf(u.log, "%s: moves from %s to %s\n", adapter.Name, pinned, newest)
	return nil
}

// pinnedTo returns the adapter's files, by name, as they are for another version.
func (u *updater) pinnedTo(ctx context.Context, adapter *adapters.Adapter, version string) (map[string]string, error) {
	install, own := adapter.Install, adapter.Name+".toml"
	names := []string{own, install.Lock}
	if adapter.Hooks != nil {
		names = append(names, adapter.Hooks.Plugin)
	}
	files := map[string]string{}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
		text, err := u.read(path.Join(adaptersDir, name))
		if err != nil {
			return nil, err
		}
		files[name] = text
	}
	replacements := []string{fmt.Sprintf("\nversion = %q", install.Version), fmt.Sprintf("\nversion = %q", version)}
	var published release
	for arch, old := range install.Integrity {
		var err error
		if published, err = view(ctx, install.Spec(arch, version).String()); err != nil {
			return nil, err
		}
		replacements = append(replacements, old, published.Dist.Integrity)
	}
	files[own] = strings.NewReplacer(replacements...).Replace(files[own])
	if install.Lock == "" {
		return files, nil
	}
	var err error
	files[install.Lock], err = relock(ctx, files[install.Lock], published)
	return files, err
}

// losses lists the rows that were proved and no longer are, and those that fail anew.
func losses(before, after doctor.Result) (lost []string) {
	for _, was := range before.Rows {
		now := doctor.Row{Status: doctor.NotTried}
		if at := slices.IndexFunc(after.Rows, func(r doctor.Row) bool { return r.Name == was.Name }); at >= 0 {
			now = after.Rows[at]
		}
		if now.Status != was.Status && (was.Status == doctor.Proved || now.Status == doctor.Failed) {
			lost = append(lost, fmt.Sprintf("%s (%s): %s", was.Name, now.Status, now.Detail))
		}
	}
	return lost
}
