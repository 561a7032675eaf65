package session

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
)

const keptWorktree = "worktree"

// Unsaved describes the work that exists only in this session. Removing a session with none loses nothing.
func (s *Session) Unsaved(ctx context.Context) ([]string, error) {
	files, err := s.Files(ctx)
	if err != nil {
		return nil, err
	}
	var work []string
	if files.Dirty {
		work = append(work, "uncommitted changes to "+notice.Some(files.Changed, 3))
	} else if staged := s.stagedInPod(ctx); staged != nil {
		work = append(work, "staged changes to "+notice.Some(staged, 3))
	}
	if merged, err := s.Merged(ctx, files.Tip); err != nil {
		return nil, err
	} else if !merged && files.Tip != s.BaseCommit {
		work = append(work, "commits that are not merged")
	}
	if files.Nested != nil {
		work = append(work, "a nested repository in "+notice.Some(files.Nested, 3))
	}
	if edited := s.editedCarried(); edited != nil {
		work = append(work, "edits to the carried-in "+notice.Some(edited, 3))
	}
	if strays := s.strays(ctx, files.Tip); strays != nil {
		work = append(work, "work in the pod's "+notice.Some(strays, 3))
	}
	return work, nil
}

// strays lists the pod's stash, and its branches that hold commits which the host's lacks.
func (s *Session) strays(ctx context.Context, tip gitops.ObjectID) []string {
	refs := podRefs(agentdir.Dir(s.StatePath("git")))
	var strays []string
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		id := refs[name]
		if name != "refs/stash" && name != "HEAD" && !strings.HasPrefix(name.String(), "refs/heads/") || id == s.PodTip || id == s.PodBase {
			continue
		}
		if contained, _ := s.Store.Repo.IsAncestor(ctx, id, tip); !contained {
			strays = append(strays, strings.TrimPrefix(strings.TrimPrefix(name.String(), "refs/"), "heads/"))
		}
	}
	return strays
}

// RefuseUnsaved returns an error if removing the session would take work with it.
func (s *Session) RefuseUnsaved(ctx context.Context) error {
	work, err := s.Unsaved(ctx)
	if err != nil || work == nil {
		return err
	}
	return notice.Errorf("%s has %s", s.Name, strings.Join(work, ", and ")).
		Hinting("git omh s merge %s lands it; git omh s rm --force %[1]s puts it away, for s restore to bring back", s.Name)
}

// Remove takes the session away, once its pod is down. Its files are first committed
// under KeptRef. If it has unsaved work, which needs force, its folders are kept whole as well.
func (s *Session) Remove(ctx context.Context, force bool) error {
	refusal := s.RefuseUnsaved(ctx)
	if refusal != nil && !force {
		return refusal
	}
	files, err := s.Files(ctx)
	if err != nil {
		return err
	}
	if s.Kept, err = s.Store.Repo.AsOmh().CommitTree(ctx, files.Tree, "The files of "+s.Name+" when it was removed", files.Tip); err != nil {
		return err
	}
	if err := s.Store.Repo.SetRefs(ctx, gitops.Refs{s.KeptRef(): s.Kept}); err != nil {
		return err
	}
	if err := s.Publish(ctx); err != nil {
		return err
	}
	s.Phase, s.KeptWhole, s.Used = Removing, refusal != nil, time.Now()
	if err := s.Save(); err != nil {
		return err
	}
	return s.finishRemoval(ctx)
}

// KeptRef holds a removed session's files, on top of its commits.
func (s *Session) KeptRef() gitops.RefName { return s.Ref("removed") }

// finishRemoval can be run again from any point.
func (s *Session) finishRemoval(ctx context.Context) error {
	if s.KeptWhole && s.HasFiles() {
		if err := os.Rename(s.Dir(), s.StatePath(keptWorktree)); err != nil {
			return err
		}
	}
	if err := errors.Join(agentdir.Dir(s.Dir()).RemoveAll(), s.unlinkWorktree(), os.RemoveAll(s.RunPath()), agentdir.Dir(s.StatePath("graph")).RemoveAll()); err != nil {
		return err
	}
	if tip, err := s.Store.Repo.ReadRef(ctx, s.branchRef()); err != nil {
		return err
	} else if tip == s.HostTip {
		if err := s.Store.Repo.DeleteRef(ctx, s.branchRef(), tip); err != nil {
			return err
		}
	}
	if !s.KeptWhole {
		if err := s.dropFolders(); err != nil {
			return err
		}
	}
	s.Phase = Removed
	return s.Save()
}

func (s *Session) dropFolders() error {
	var err error
	for _, name := range []string{keptWorktree, "home", "git", "git-off"} {
		err = errors.Join(err, agentdir.Dir(s.StatePath(name)).RemoveAll())
	}
	return err
}
