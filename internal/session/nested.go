package session

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/git-omh/git-omh/gitops"
)

// isGitDir reports whether git, run in dir, would take it for a repository with no worktree of its own.
// Unlike a .git folder, one of those can be committed.
func isGitDir(dir string) bool {
	has := func(name string) bool { return exists(filepath.Join(dir, name)) }
	return has("HEAD") && (has("objects") && has("refs") || has("commondir"))
}

// embeddedRepositories finds the git directories that the changed files make or configure.
func (s *Session) embeddedRepositories(touched []string) []string {
	var found []string
	for _, file := range touched {
		switch path.Base(file) {
		case "HEAD", "config", "commondir", "config.worktree":
			if dir := path.Dir(file); isGitDir(filepath.Join(s.Dir(), dir)) {
				found = append(found, dir)
			}
		}
	}
	return found
}

// ignoredRepositories finds the ignored folders that are themselves repositories. It doesn't look inside them.
func (s *Session) ignoredRepositories(files Files) []string {
	var found []string
	for _, ignored := range files.Ignored {
		dir := filepath.Join(s.Dir(), ignored)
		if exists(filepath.Join(dir, ".git")) || isGitDir(dir) {
			found = append(found, ignored)
		}
	}
	return found
}

// searchRepositories walks the whole worktree. A git directory that fork has already is the project's own fixture.
func (s *Session) searchRepositories(ctx context.Context, fork gitops.ObjectID) []string {
	var found []string
	s.walk(func(file string, _ error) {
		dir := path.Dir(file)
		switch {
		case path.Base(file) == ".git" && dir != ".":
			found = append(found, dir)
		case path.Base(file) == "HEAD" && isGitDir(filepath.Join(s.Dir(), dir)):
			if tracked, _ := s.Store.Repo.Resolve(ctx, fork.String()+":"+file); tracked == "" {
				found = append(found, dir)
			}
		}
	})
	return found
}

// unreadableFolders lists the folders that git passes over, with only a warning.
func (s *Session) unreadableFolders() []string {
	var found []string
	s.walk(func(file string, err error) {
		if err != nil {
			found = append(found, file)
		}
	})
	return found
}

// walk visits every name in the worktree, ignored or not. It follows no link, and enters no .git.
func (s *Session) walk(visit func(file string, err error)) {
	_ = filepath.WalkDir(s.Dir(), func(full string, entry fs.DirEntry, err error) error {
		file := strings.TrimPrefix(strings.TrimPrefix(full, s.Dir()), "/")
		if err == nil && entry.IsDir() {
			// A folder that can be listed and not entered hides its files just as well.
			err = unix.Access(full, unix.R_OK|unix.X_OK)
		}
		visit(cmp.Or(file, "."), err)
		if entry != nil && entry.IsDir() && (err != nil || entry.Name() == ".git") {
			return fs.SkipDir
		}
		return nil
	})
}
