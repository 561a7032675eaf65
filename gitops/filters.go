package gitops

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// Worktree is OpenWorktree for a folder of this repository, with the user's filters made safe to run there.
//
// The agent picks a file's filter through .gitattributes, and a filter takes its behaviour from
// the worktree and git directory that it finds itself in: a script of the project's, .lfsconfig,
// git-crypt's key. So each filter runs as it would in the user's checkout, and gets only the content.
func (r *Repo) Worktree(dir, gitDir string, config Config) Worktree {
	w := OpenWorktree(dir, gitDir)
	for _, direction := range []string{"clean", "smudge", "process"} {
		for driver, command := range config.Subsections("filter", direction) {
			if command == "" {
				continue
			}
			enter := r.enterCheckout(driver)
			if direction != "process" {
				enter = strings.ReplaceAll(enter, "%", "%%")
			}
			w = w.With("filter." + driver + "." + direction + "=" + enter + command)
		}
	}
	return w
}

// enterCheckout is the shell code that goes before a filter's command.
func (r *Repo) enterCheckout(driver string) string {
	dir := r.Root
	if driver == LFS {
		// git-lfs takes the content's size from the file of that name in its
		// folder, and cuts the content short if the checkout has a smaller one.
		dir = filepath.Join(r.CommonDir, "objects")
	}
	locate := notice.Command("export", "GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+r.Root)
	return notice.Command("cd", dir) + " || exit; unset GIT_INDEX_FILE; " + locate + "; "
}

// LFS is the name of Git LFS's filter.
const LFS = "lfs"

// Filters lists the drivers that change a file's content on its way into git.
func (c Config) Filters() []string {
	drivers := c.Subsections("filter", "clean")
	maps.Copy(drivers, c.Subsections("filter", "process"))
	return slices.Sorted(maps.Keys(drivers))
}

// WithoutFilters returns the worktree with every filter off, for when a filter's script may be an
// agent's. Even a call that only writes the index runs one, on a file that has just changed.
// It reads the configuration afresh, since that too may include a file of the worktree.
func (w Worktree) WithoutFilters(ctx context.Context) (Worktree, error) {
	config, err := w.ReadConfig(ctx)
	for _, driver := range config.Filters() {
		section := "filter." + driver
		w = w.With(section+".clean=", section+".smudge=", section+".process=", section+".required=false")
	}
	return w, err
}

// FilteredFiles lists the files of the index that are stored through one of the drivers.
func (w Worktree) FilteredFiles(ctx context.Context, drivers ...string) ([]string, error) {
	if len(drivers) == 0 {
		return nil, nil
	}
	args := []string{"ls-files", "-z", "--"}
	for _, driver := range drivers {
		args = append(args, ":(attr:filter="+driver+")")
	}
	return w.Fields(ctx, args...)
}

// Filtered picks the paths that are stored through one of the drivers.
func (w Worktree) Filtered(ctx context.Context, drivers, paths []string) ([]string, error) {
	if len(drivers) == 0 || len(paths) == 0 {
		return nil, nil
	}
	fields, err := w.Paths(paths).Fields(ctx, "check-attr", "-z", "--stdin", "filter")
	if err != nil {
		return nil, err
	}
	var found []string
	for attribute := range slices.Chunk(fields, 3) { // path, name, value
		if slices.Contains(drivers, attribute[2]) {
			found = append(found, attribute[0])
		}
	}
	return found, nil
}

// Clean stores an entry whose blob holds a file's plain content as the file's filter would have.
func (w Worktree) Clean(ctx context.Context, entry Entry) (Entry, error) {
	read := w.Command(ctx, "cat-file", "blob", entry.ID.String())
	content, err := read.StdoutPipe()
	if err != nil {
		return entry, err
	}
	if err := read.Start(); err != nil {
		return entry, err
	}
	entry.ID, err = w.Config("core.safecrlf=false").Reading(content).
		Object(ctx, "hash-object", "-w", "--stdin", "--path", entry.Path)
	_ = content.Close()
	return entry, cmp.Or(err, read.Wait())
}
