package session

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// An ownHook is a file in the user's hooks folder, which is outside the worktree.
type ownHook struct {
	name, content string
	// target is the path in the checkout that the hook is a link to, if it is one.
	target string
}

// ownHooks reads .git/hooks, or a core.hooksPath outside the project, without git's samples.
func (s *Session) ownHooks(config gitops.Config) []ownHook {
	if projectHooksPath(config) != "" {
		return nil
	}
	repo := s.Store.Repo
	dir := s.Store.Home.Expand(cmp.Or(config["core.hookspath"], filepath.Join(repo.CommonDir, "hooks")))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(repo.Root, dir)
	}
	var hooks []ownHook
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".sample") {
			continue
		}
		names := []string{entry.Name()}
		if entry.IsDir() { // such as pre-commit.d
			names, _ = fs.Glob(os.DirFS(dir), entry.Name()+"/*")
		}
		for _, name := range names {
			if hook, ok := readHook(dir, name, repo.Root); ok {
				hooks = append(hooks, hook)
			}
		}
	}
	return hooks
}

func readHook(dir, name, checkout string) (ownHook, bool) {
	file, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return ownHook{}, false
	}
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > textfile.MaxSize {
		return ownHook{}, false
	}
	if slices.Contains(commitHooks(), name) && info.Mode()&0o100 == 0 {
		return ownHook{}, false // git doesn't run it either
	}
	content, err := os.ReadFile(file)
	hook := ownHook{name: name, content: string(content)}
	if inside, ok := strings.CutPrefix(file, checkout+"/"); ok && !strings.HasPrefix(inside, ".git/") {
		hook.target = inside
	}
	return hook, err == nil
}

// commitHooks are those that judge or shape a commit.
func commitHooks() []string {
	return []string{"pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg"}
}

// commitHookFiles picks the commit hooks, and the files that go with them, such as pre-commit.legacy or
// common.sh. The rest react to what has happened, as those of LFS do, and belong to the user's machine.
func commitHookFiles(hooks []ownHook) []ownHook {
	var texts string
	for _, hook := range hooks {
		if slices.Contains(commitHooks(), hook.name) {
			texts += hook.content
		}
	}
	return slices.DeleteFunc(slices.Clone(hooks), func(hook ownHook) bool {
		first, _, _ := strings.Cut(hook.name, ".")
		isOtherHook := strings.HasPrefix(hook.name, "pre-") || strings.HasPrefix(hook.name, "post-")
		isHelper := !isOtherHook && strings.Contains(texts, path.Base(hook.name))
		return !slices.Contains(commitHooks(), first) && !isHelper
	})
}

// lendHooks copies the user's commit hooks into the pod's git directory, so that they run for the agent's commits.
func (s *Session) lendHooks(config gitops.Config) error {
	dir := s.PodGit()
	hooks := commitHookFiles(s.ownHooks(config))
	var names []string
	for _, hook := range hooks {
		names = append(names, hook.name)
		content := hook.content
		if hook.target != "" && agentdir.Dir(s.Dir()).Has(hook.target) {
			content = "#!/bin/sh\nexec " + notice.Command("./"+hook.target) + ` "$@"` + "\n"
		}
		name := path.Join("hooks", hook.name)
		if current, _ := dir.Read(name, textfile.MaxSize); string(current) == content {
			continue
		}
		if err := dir.Write(name, []byte(content), 0o755); err != nil {
			return fmt.Errorf("give the pod your git hook %s: %w", hook.name, err)
		}
	}
	if slices.Equal(names, s.LentHooks) {
		return nil
	}
	for _, name := range s.LentHooks {
		if !slices.Contains(names, name) {
			_ = dir.Remove(path.Join("hooks", name)) // the agent may have put a folder there
		}
	}
	if names != nil {
		s.notify(notice.New("git-hooks-lent", "your git hooks run for commits in the pod: %s", notice.Some(names, 5)).
			Hinting("if one needs a program, add it with git omh repo set tools NAME"))
	}
	s.LentHooks = names
	return s.Save()
}

// NoteHooksOff names the user's git hooks that plain git would have run, and omh hasn't.
func (s *Session) NoteHooksOff(ctx context.Context, hooks ...string) {
	config, err := s.Store.Config(ctx)
	if err != nil {
		return
	}
	own := s.ownHooks(config)
	project := projectHooksPath(config)
	var skipped []string
	for _, name := range hooks {
		isOwn := slices.ContainsFunc(own, func(hook ownHook) bool {
			return hook.name == name && !strings.Contains(hook.content, "git lfs ")
		})
		in := func(top string) bool { return project != "" && exists(filepath.Join(top, project, name)) }
		if isOwn || in(s.Dir()) || in(s.Store.Repo.Root) {
			skipped = append(skipped, name)
		}
	}
	if skipped != nil {
		s.Store.Notify(
			notice.New(
				"hooks-off",
				"git hooks are off for this, since the agent may have written what they run: %s",
				strings.Join(skipped, ", "),
			).Hinting("commit hooks run for a commit made in the pod: git omh s shell %s", s.Name),
		)
	}
}
