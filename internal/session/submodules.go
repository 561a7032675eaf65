package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
)

// A Submodule is one whose files the session has. They come from the user's own copy, and have no .git:
// the host would have to believe it, and git in the pod takes a folder without one for a submodule at rest.
type Submodule struct {
	Commit gitops.ObjectID `json:"commit"`
	// Source is the user's copy.
	Source string `json:"source"`
}

// UpdateSubmodules checks out each submodule at the commit that the branch has, at any depth.
// One that has been edited, or that the user's checkout lacks, is left as it is and named.
func (s *Session) UpdateSubmodules(ctx context.Context) error {
	if !exists(filepath.Join(s.Dir(), ".gitmodules")) {
		return nil
	}
	defer trace.Step(ctx, "check out submodules")()
	return s.updateSubmodulesOf(ctx, s.Store.Repo, s.branchRef().String(), "")
}

func (s *Session) updateSubmodulesOf(ctx context.Context, parent *gitops.Repo, revision, prefix string) error {
	folders, err := parent.Folders(ctx, revision)
	if err != nil {
		return err
	}
	for _, folder := range folders {
		name := path.Join(prefix, folder.Path)
		// A folder that isn't there is outside a sparse checkout, or the agent has deleted it.
		if !folder.IsSubmodule() || !gitops.HoldsFolder(s.Dir(), name) || s.Submodules[name].Commit == folder.ID {
			continue
		}
		source := filepath.Join(s.Store.Repo.Root, name)
		repo, worktree, err := s.openSubmodule(ctx, name, source)
		if err != nil || !repo.HasCommit(ctx, folder.ID) {
			s.notify(
				notice.New("submodule-missing", "the submodule %s is not at %.7s, since your checkout lacks that commit",
					name, folder.ID).
					Hinting("git submodule update --init --recursive, then launch again"),
			)
			continue
		}
		if moved, err := s.moveSubmodule(ctx, name, worktree, folder.ID); err != nil {
			return fmt.Errorf("check out the submodule %s: %w", name, err)
		} else if !moved {
			continue
		}
		if err := s.updateSubmodulesOf(ctx, repo, folder.ID.String(), name); err != nil {
			return err
		}
		if s.Submodules == nil {
			s.Submodules = map[string]Submodule{}
		}
		s.Submodules[name] = Submodule{Commit: folder.ID, Source: source}
		if err := s.Save(); err != nil {
			return err
		}
	}
	return nil
}

// openSubmodule returns the user's copy, and git for the session's files of it.
func (s *Session) openSubmodule(ctx context.Context, name, source string) (*gitops.Repo, gitops.Worktree, error) {
	if !exists(filepath.Join(source, ".git")) || !gitops.HoldsFolder(s.Dir(), name) {
		return nil, gitops.Worktree{}, fs.ErrNotExist
	}
	repo, err := gitops.Open(ctx, source)
	if err != nil {
		return nil, gitops.Worktree{}, err
	}
	config, err := repo.ReadConfig(ctx)
	worktree := repo.Worktree(filepath.Join(s.Dir(), name), repo.GitDir, config)
	return repo, worktree.With("core.sparseCheckout=false"), err
}

// moveSubmodule takes a submodule's files to a commit or a tree, unless that would replace an edit.
func (s *Session) moveSubmodule(
	ctx context.Context, name string, worktree gitops.Worktree, to gitops.ObjectID,
) (moved bool, err error) {
	from := s.Submodules[name].Commit
	if isEmpty(worktree.Dir) {
		return true, worktree.Unpack(ctx, to)
	}
	if from == "" {
		// A killed omh may have written some of the files already.
		edits, err := worktree.EditsSince(ctx, to)
		return err == nil && edits == nil, err
	}
	replacement, err := worktree.PrepareReplacement(ctx, s.stagingDir(), from, to)
	if _, blocked := errors.AsType[*gitops.BlockedError](err); blocked {
		s.notify(notice.New("submodule-edited", "the submodule %s stays at %.7s, since %v", name, from, err).
			Hinting("copy the edits from %s to your own copy, and take them out", worktree.Dir))
		return false, nil
	} else if err != nil {
		return false, err
	}
	if err := replacement.Apply(context.WithoutCancel(ctx)); err != nil {
		return false, errors.Join(err, replacement.Reverse(ctx, func(string) bool { return false }))
	}
	if err := s.keepEdits(ctx, replacement, s.HostTip); err != nil {
		return false, err
	}
	return true, replacement.Discard()
}

// emptyDroppedSubmodules removes the unedited files of the submodules that tree no longer has.
// Left there, they would look like the session's own new files.
func (s *Session) emptyDroppedSubmodules(ctx context.Context, tree gitops.ObjectID) error {
	if s.Submodules == nil {
		return nil
	}
	folders, err := s.Store.Repo.Folders(ctx, tree.String())
	if err != nil {
		return err
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(s.Submodules))) {
		stays := slices.ContainsFunc(folders, func(folder gitops.Entry) bool {
			return folder.IsSubmodule() && strings.HasPrefix(name+"/", folder.Path+"/")
		})
		if stays {
			continue
		}
		repo, worktree, err := s.openSubmodule(ctx, name, s.Submodules[name].Source)
		if err == nil {
			if _, err := s.moveSubmodule(ctx, name, worktree, repo.EmptyTree()); err != nil {
				return fmt.Errorf("empty the submodule %s: %w", name, err)
			}
		}
		delete(s.Submodules, name)
	}
	return nil
}

// submoduleEdits lists the files that have changed inside submodules, which no commit of the session can hold.
// A submodule that can't be compared any more is listed whole.
func (s *Session) submoduleEdits(ctx context.Context) []string {
	var edits []string
	for _, name := range slices.Sorted(maps.Keys(s.Submodules)) {
		if isEmpty(filepath.Join(s.Dir(), name)) {
			continue
		}
		submodule := s.Submodules[name]
		_, worktree, err := s.openSubmodule(ctx, name, submodule.Source)
		var edited []string
		if err == nil {
			edited, err = worktree.EditsSince(ctx, submodule.Commit)
		}
		if err != nil {
			edited = []string{"."}
		}
		for _, file := range edited {
			edits = append(edits, path.Join(name, file))
		}
	}
	return edits
}

// NoteSubmoduleEdits names the edits that a diff doesn't show, and a merge doesn't land.
func (s *Session) NoteSubmoduleEdits(ctx context.Context) {
	if edits := s.submoduleEdits(ctx); edits != nil {
		s.notify(notice.New("submodule-edits", "edits inside a submodule stay in the session, and are not merged: %s",
			notice.Some(edits, 10)).Hinting("copy them from %s into your own copy, and commit them there", s.Dir()))
	}
}
