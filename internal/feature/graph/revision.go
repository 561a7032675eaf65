package graph

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/feature/graph/store"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// changesSince compares g with a commit. It runs git in the worktree, so it is not for the host.
func changesSince(ctx context.Context, places Places, g *link.Graph, revision string) ([]link.Change, error) {
	git := func(args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, "git", args...)
		var stderr bytes.Buffer
		cmd.Dir, cmd.Stderr = places.Project, &stderr
		output, err := cmd.Output()
		if err != nil {
			return "", fmt.Errorf("git %s: %w: %.300s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
		}
		return string(output), nil
	}
	commit, err := git("rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, notice.Errorf("%w", err).
			Hinting("leave since out to compare with the start of the session, which needs no git")
	}
	commit = strings.TrimSpace(commit)
	differing, err := git("diff", "--name-only", "--no-renames", "--relative", "--diff-filter=a", "-z", commit, "--")
	if err != nil {
		return nil, err
	}
	tracked, err := git("ls-tree", "-r", "--name-only", "-z", commit)
	if err != nil {
		return nil, err
	}

	earlier := map[string]store.Entry{}
	for name := range strings.SplitSeq(tracked, "\x00") {
		if file := g.File(name); file != nil {
			earlier[name] = store.Entry{Hash: file.Hash}
		}
	}
	var sources []parse.Source
	for name := range strings.SplitSeq(differing, "\x00") {
		language := lang.Of(name)
		if language == nil || slices.Contains(strings.Split(name, "/"), "vendor") {
			continue
		}
		content, err := git("cat-file", "blob", commit+":./"+name)
		if err != nil {
			return nil, err
		}
		earlier[name] = store.Entry{Hash: store.Hash(language, []byte(content))}
		if len(content) <= textfile.MaxSize {
			sources = append(sources, parse.Source{Language: language, Content: []byte(content)})
		}
	}

	cache := store.OpenCache(places.Shared, places.Overlay)
	defer cache.Close()
	sources = slices.DeleteFunc(sources,
		func(s parse.Source) bool { return cache.Has(store.Hash(s.Language, s.Content)) })
	if err := parseInto(ctx, cache, places.ASTGrep, sources); err != nil {
		return nil, err
	}
	return g.Changes(earlier, bounded(cache)), nil
}
