package session

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// filtered picks the paths that are stored through one of the user's filters.
func (s *Session) filtered(ctx context.Context, paths []string) ([]string, error) {
	config, err := s.Store.Config(ctx)
	if err != nil || !s.HasFiles() {
		return nil, err
	}
	return gitops.OpenWorktree(s.Dir(), s.GitDir).Filtered(ctx, config.Filters(), paths)
}

// usesLFS looks at the files, since git-lfs is configured for every repository of a machine that has it.
func (s *Session) usesLFS(ctx context.Context, config gitops.Config) bool {
	if !slices.Contains(config.Filters(), gitops.LFS) {
		return false
	}
	files, _ := gitops.OpenWorktree(s.Dir(), s.GitDir).FilteredFiles(ctx, gitops.LFS)
	return files != nil
}

// FilterNotices says how the agent sees the files that git-crypt, or a filter like it, stores.
func (st *Store) FilterNotices(ctx context.Context, config gitops.Config) []notice.Notice {
	checkout := gitops.Worktree{Git: st.Repo.Git}
	var notices []notice.Notice
	for _, driver := range config.Filters() {
		if driver == gitops.LFS {
			continue
		}
		if files, _ := checkout.FilteredFiles(ctx, driver); files != nil {
			seen := "as your checkout has them, and not as the filter " + driver + " stores them"
			hint := "a secret among them is the agent's to read"
			if strings.Contains(driver, "crypt") {
				seen = "decrypted, as " + driver + " leaves them in your checkout"
				hint = "to keep them from it, lock the checkout, and launch with --new"
			}
			notices = append(
				notices,
				notice.New("filtered-files", "the agent sees these files %s: %s", seen, notice.Some(files, 3)).
					Hinting("%s", hint),
			)
		}
	}
	// A checkout that is locked has the attributes, and no filter.
	const gitCrypt = "git-crypt"
	if !slices.Contains(config.Filters(), gitCrypt) && st.mentions(gitCrypt) {
		if files, _ := checkout.FilteredFiles(ctx, gitCrypt); files != nil {
			notices = append(notices, notice.New("filtered-files",
				"the agent sees these files encrypted, since your checkout is locked: %s", notice.Some(files, 3)).
				Hinting("if it needs them: git-crypt unlock, and launch with --new"))
		}
	}
	return notices
}

// mentions spares every other repository a call to git.
func (st *Store) mentions(driver string) bool {
	attributes, _ := agentdir.Dir(st.Repo.Root).Read(".gitattributes", textfile.MaxSize)
	return bytes.Contains(attributes, []byte("filter="+driver)) || isDir(filepath.Join(st.Repo.Root, "."+driver))
}
