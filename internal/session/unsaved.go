package session

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// Unsaved describes the work that exists only in this session.
func (s *Session) Unsaved(ctx context.Context) ([]string, error) {
	s.pullIndex(ctx)
	if s.behind != nil {
		return nil, s.behind
	}
	files, err := s.glance(ctx)
	if err != nil {
		return nil, err
	}
	merged, err := s.Merged(ctx, files.Tip)
	if err != nil {
		return nil, err
	}
	var work []string
	add := func(what string, paths []string) {
		if len(paths) > 0 {
			work = append(work, what+" "+notice.Some(paths, 3))
		}
	}
	if files.Dirty {
		add("uncommitted changes to", files.Changed)
	} else {
		onHost, err := files.worktree.StagedSince(ctx, files.Tip)
		if err != nil {
			return nil, err
		}
		add("staged changes to", gitops.PathsOf(append(onHost, s.stagedInPod(ctx)...)))
	}
	if !merged && files.Tip != s.BaseCommit {
		work = append(work, "commits that are not merged")
	}
	if operation := s.userOperation(); operation != "" {
		work = append(work, operation+" of yours under way")
	}
	add("a nested repository in", files.Nested)
	add("edits to the carried-in", s.editedCarried())
	add("edits inside a submodule, to", s.submoduleEdits(ctx))
	add("a folder that git can't read,", s.unreadableFolders())
	add("files that can't be copied from its engine,", s.uncopied)
	add("work in the pod's", s.strays(ctx, files.Tip))
	return work, nil
}

// strays lists the pod's stash and extra worktrees, and each of its refs that holds commits which the host lacks.
func (s *Session) strays(ctx context.Context, tip gitops.ObjectID) []string {
	gitDir := agentdir.Dir(s.StatePath("git"))
	refs, last := podRefs(gitDir), s.lentRefs()
	known := append(last.tips(), tip)
	var strays []string
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		id := refs[name]
		if id == s.PodTip || id == last.Refs[name] || strings.HasPrefix(name.String(), paths.CheckpointRefs) {
			continue
		}
		held := slices.ContainsFunc(known, func(commit gitops.ObjectID) bool {
			contained, _ := s.Store.Repo.IsAncestor(ctx, id, commit)
			return contained
		})
		if !held {
			strays = append(strays, strings.TrimPrefix(strings.TrimPrefix(name.String(), "refs/"), "heads/"))
		}
	}
	if gitDir.Files("worktrees") != nil {
		strays = append(strays, "other worktrees")
	}
	return strays
}

// RefuseUnsaved returns an error if the session has work of its own.
func (s *Session) RefuseUnsaved(ctx context.Context) error {
	work, err := s.Unsaved(ctx)
	if err != nil || work == nil {
		return err
	}
	return notice.Errorf("%s has %s", s.Name, strings.Join(work, ", and ")).
		Hinting("git omh s merge %s lands it; git omh s rm --force %[1]s puts it away, for s restore to bring back", s.Name)
}

// gitHoldsEveryByte reports whether a worktree with no unsaved work can be made again exactly. It can't
// if it has files that git ignores, isn't looking at, or stores through a filter that may drop something.
func (s *Session) gitHoldsEveryByte(ctx context.Context, files Files) bool {
	config, err := s.Store.Config(ctx)
	if err != nil || files.Ignored != nil || len(s.Carried) > 0 || len(s.Submodules) > 0 {
		return false
	}
	unwatched, err := files.worktree.Unwatched(ctx)
	if err != nil || unwatched != nil {
		return false
	}
	filtered, err := files.worktree.FilteredFiles(ctx, config.Filters()...)
	return err == nil && filtered == nil
}
