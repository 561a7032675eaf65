package session

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
)

// copyIndex gives the pod the host's index. The pod has none of the user's
// filters, so filtered files are marked unchanged: pointers stay pointers.
func (s *Session) copyIndex(ctx context.Context, config gitops.Config) error {
	index := filepath.Join(s.GitDir, "index")
	var filtered []string
	for _, driver := range cleanFilters(config) {
		filtered = append(filtered, ":(attr:filter="+driver+")")
	}
	if filtered != nil {
		git, scratch, discard, err := s.Store.Repo.Worktree(s.Dir(), s.GitDir, config).ScratchIndex(ctx)
		if err != nil {
			return err
		}
		defer discard()
		files, err := git.Bytes(ctx, append([]string{"ls-files", "-z", "--"}, filtered...)...)
		if err == nil && len(files) > 0 {
			err = git.Input(string(files)).Run(ctx, "update-index", "--assume-unchanged", "-z", "--stdin")
		}
		if index = scratch; err != nil {
			return err
		}
	}
	info, err := os.Stat(index)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(index)
	if err != nil {
		return err
	}
	// git compares the index's own time with each file's, to know whose cached state is too fresh to trust.
	return s.PodGit().WriteDated("index", content, 0o644, info.ModTime())
}

func cleanFilters(config gitops.Config) []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(config.Subsections("filter", "clean"))), maps.Keys(config.Subsections("filter", "process")))
}

// filtered picks the paths that are stored through one of the user's filters.
func (s *Session) filtered(ctx context.Context, paths []string) ([]string, error) {
	config, err := s.Store.Config(ctx)
	drivers := cleanFilters(config)
	if err != nil || drivers == nil || paths == nil || !s.HasFiles() {
		return nil, err
	}
	fields, err := gitops.OpenWorktree(s.Dir(), s.GitDir).Input(strings.Join(paths, "\x00")+"\x00").Fields(ctx, "check-attr", "-z", "--stdin", "filter")
	var found []string
	for attribute := range slices.Chunk(fields, 3) { // path, name, value
		if slices.Contains(drivers, attribute[2]) {
			found = append(found, attribute[0])
		}
	}
	return found, err
}

// stagedInPod lists what the agent has staged and not committed. git reads a copy of the index, under the host's configuration.
func (s *Session) stagedInPod(ctx context.Context) []string {
	const largestIndex = 256 << 20
	content, err := s.PodGit().Read("index", largestIndex)
	if err != nil || s.PodTip == "" {
		return nil
	}
	index := s.StatePath("pod-index")
	defer os.Remove(index)
	if os.WriteFile(index, content, 0o600) != nil {
		return nil
	}
	staged, _ := s.Store.Repo.Env("GIT_INDEX_FILE="+index).Config("core.fsmonitor=false").
		Fields(ctx, "diff-index", "--cached", "--name-only", "-z", "--ignore-submodules=all", "--diff-filter=AM", s.PodTip.String(), "--")
	return staged
}
