package session

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
)

// hazards finds what omh won't run, but the user's own git would.
func (s *Session) hazards(files Files, changed []gitops.FileChange, hooksPath string) []notice.Notice {
	hazards := []notice.Notice{}
	if files.Nested != nil {
		hazards = append(hazards, notice.New("nested-repository", "%s has a nested repository, whose configuration git would obey on the host: %s",
			s.Name, notice.Some(files.Nested, 5)).Hinting("run no git in there; look at it in git omh s shell %s", s.Name))
	}
	touched := slices.Clone(files.Changed)
	for _, file := range changed {
		touched = append(touched, file.Path)
	}
	if scripts := s.changedGitHooks(touched, hooksPath); scripts != nil {
		hazards = append(hazards, notice.New("git-hooks-changed", "%s changes git hooks that your own git runs on the host: %s", s.Name, notice.Some(scripts, 5)).
			Hinting("read them before you merge, or run git in the worktree"))
	}
	return hazards
}

func (s *Session) changedGitHooks(changed []string, hooksPath string) []string {
	if hooksPath == "" {
		return nil
	}
	// husky keeps ignored launchers in .husky/_, which call the scripts one folder up.
	scriptsPath := strings.TrimSuffix(hooksPath, "/_")
	var scripts []string
	for _, file := range changed {
		if strings.HasPrefix(file+"/", scriptsPath+"/") || scriptsPath == "." && path.Dir(file) == "." {
			scripts = append(scripts, file)
		}
	}
	worktree, checkout := agentdir.Dir(s.Dir()), agentdir.Dir(s.Store.Repo.Root)
	if hooksPath != "." {
		for _, file := range worktree.Files(hooksPath) {
			theirs, _ := worktree.Read(file, 1<<20)
			if yours, err := checkout.Read(file, 1<<20); err != nil || !bytes.Equal(theirs, yours) {
				scripts = append(scripts, file)
			}
		}
	}
	slices.Sort(scripts)
	return slices.Compact(scripts)
}
