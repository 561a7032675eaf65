package session

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// findHazards names what omh won't run, but the user's own git would: in the
// session's worktree now, or in the checkout after a merge. hidden are the
// repositories that git's status doesn't list.
func (s *Session) findHazards(ctx context.Context, c *Changes, files Files, hidden []string) error {
	config, err := s.Store.Config(ctx)
	if err != nil {
		return err
	}
	touched := slices.Clone(files.Changed)
	for _, file := range c.Files[:len(c.Files)-c.Unread] {
		touched = append(touched, file.Path)
	}
	const review = "read them before you merge, or run git in the worktree"
	c.Hazards = []notice.Notice{}
	add := func(code, what string, paths []string, hint string) {
		paths = slices.Compact(slices.Sorted(slices.Values(paths)))
		if paths != nil {
			found := notice.New(code, "%s %s: %s", s.Name, what, notice.Some(paths, 5))
			c.Hazards = append(c.Hazards, found.Hinting("%s", hint))
		}
	}
	add("nested-repository", "has a nested repository, whose configuration git would obey on the host",
		slices.Concat(files.Nested, hidden, s.embeddedRepositories(touched)),
		"run no git in there; look at it in git omh s shell "+s.Name)
	add("git-hooks-changed", "changes git hooks that your own git runs on the host",
		append(s.changedProjectHooks(touched, projectHooksPath(config)), s.usedByOwnHooks(touched, config)...), review)
	add("git-programs-changed", "changes files that your git configuration runs or includes",
		s.namedInConfig(touched, config), review)
	add("git-behaviour-changed", "changes where git connects, or which of your filters and drivers it runs",
		s.steeringFiles(touched, config), review)
	return nil
}

// changedProjectHooks covers a core.hooksPath that lies in the worktree, ignored files included.
func (s *Session) changedProjectHooks(touched []string, hooksPath string) []string {
	if hooksPath == "" {
		return nil
	}
	// husky keeps ignored launchers in .husky/_, which call the scripts one folder up.
	scriptsPath := strings.TrimSuffix(hooksPath, "/_")
	var scripts []string
	for _, file := range touched {
		if strings.HasPrefix(file+"/", scriptsPath+"/") || scriptsPath == "." && path.Dir(file) == "." {
			scripts = append(scripts, file)
		}
	}
	if hooksPath == "." {
		return scripts
	}
	worktree, checkout := agentdir.Dir(s.Dir()), agentdir.Dir(s.Store.Repo.Root)
	for _, file := range worktree.Files(hooksPath) {
		theirs, _ := worktree.Read(file, textfile.MaxSize)
		yours, err := checkout.Read(file, textfile.MaxSize)
		if err != nil || !bytes.Equal(theirs, yours) {
			scripts = append(scripts, file)
		}
	}
	return scripts
}

// usedByOwnHooks picks the files that a hook in .git/hooks links to or names, such as .pre-commit-config.yaml.
func (s *Session) usedByOwnHooks(touched []string, config gitops.Config) []string {
	var texts []string
	for _, hook := range s.ownHooks(config) {
		texts = append(texts, hook.content, hook.target)
		if strings.Contains(hook.content, "lefthook") {
			texts = append(texts, "lefthook.yml .lefthook.yml lefthook.yaml lefthook.toml lefthook.json")
		}
	}
	return s.namedIn(touched, texts)
}

// namedInConfig picks the files that the user's git configuration includes, or has in a command:
// a filter, a merge or diff driver, a credential helper, an alias, a pager.
func (s *Session) namedInConfig(touched []string, config gitops.Config) []string {
	texts := s.Store.Repo.Includes(config)
	for key, value := range config {
		section, _, _ := strings.Cut(key, ".")
		if !slices.Contains([]string{"user", "branch", "submodule", "init", "blame", "commit", "mailmap"}, section) {
			texts = append(texts, value)
		}
	}
	return s.namedIn(touched, texts)
}

// namedIn picks the files whose path is a word in one of the texts.
func (s *Session) namedIn(touched, texts []string) []string {
	words := map[string]bool{}
	for _, text := range texts {
		text = strings.ReplaceAll(text, s.Store.Repo.Root+"/", " ")
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`=;&|()!<>{}", r) }) {
			// What follows a variable or a command, as in $(git rev-parse --show-toplevel)/f.sh, is a path from the top.
			if strings.HasPrefix(word, "$") {
				_, word, _ = strings.Cut(word, "/")
			}
			words[path.Clean(strings.TrimPrefix(word, "/"))] = true
		}
	}
	var named []string
	for _, file := range touched {
		if words[file] {
			named = append(named, file)
		}
	}
	return named
}

// steeringFiles picks the files that git reads by their names alone. Attributes count only
// if they pick one of the user's drivers, since git ignores one that isn't configured.
func (s *Session) steeringFiles(touched []string, config gitops.Config) []string {
	var steering []string
	for _, file := range touched {
		if file == ".lfsconfig" || file == ".gitmodules" ||
			path.Base(file) == ".gitattributes" && s.picksDriver(file, config) {
			steering = append(steering, file)
		}
	}
	return steering
}

func (s *Session) picksDriver(attributesFile string, config gitops.Config) bool {
	theirs, _ := agentdir.Dir(s.Dir()).Read(attributesFile, textfile.MaxSize)
	yours, _ := agentdir.Dir(s.Store.Repo.Root).Read(attributesFile, textfile.MaxSize)
	// Taking a line away matters too: without its git-crypt line a secret is committed in the clear.
	for word := range strings.FieldsSeq(string(theirs) + " " + string(yours)) {
		section, driver, _ := strings.Cut(word, "=")
		if section != "filter" && section != "diff" && section != "merge" {
			continue
		}
		for key := range config {
			if strings.HasPrefix(key, section+"."+driver+".") {
				return true
			}
		}
	}
	return false
}
