package session

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// importFromPod brings the pod's new commits onto the branch, and its new checkpoints into the turns.
func (s *Session) importFromPod(ctx context.Context, hostTip gitops.ObjectID, hasFiles bool) error {
	refs := podRefs(s.PodGit())
	branch, head := refs[s.branchRef()], refs["HEAD"]
	if head == "" || midOperation(s.PodGit()) != "" {
		head = branch
	}
	var err error
	if s.PodTip != "" && head != "" && head != s.PodTip {
		hostTip, err = s.importCommits(ctx, hostTip, branch, head, hasFiles)
	} else if hasFiles && s.PodTip != "" && s.merging() != "" && !s.PodGit().Has("MERGE_HEAD") {
		err = s.resetIndex(ctx) // the agent has given the merge up
	}
	if err == nil {
		err = s.importCheckpoints(ctx, hostTip, refs)
	}
	if errors.Is(err, gitops.ErrUnsound) {
		s.notify(notice.New("import-refused", "the pod's commits stay in the pod, since %v", err).
			Hinting("the files are still in the worktree; drop the bad commit with git omh s exec %s -- git reset %.12s", s.Name, hostTip))
		return nil
	}
	return err
}

func (s *Session) fetch(ctx context.Context, hostTip gitops.ObjectID, wants ...gitops.ObjectID) error {
	wants = slices.DeleteFunc(wants, func(id gitops.ObjectID) bool { return id == "" })
	return s.Store.Repo.ImportObjects(ctx, s.StatePath(), s.podGitName(), wants, []gitops.ObjectID{hostTip, s.BaseCommit})
}

func (s *Session) sieve(hostTip gitops.ObjectID) gitops.Sieve {
	known := []gitops.ObjectID{hostTip, s.HostTip, s.BaseCommit}
	if merging := s.merging(); merging != "" {
		known = append(known, merging)
	}
	return gitops.Sieve{Repo: s.Store.Repo, Known: known, Secret: s.isCarried, Filtered: s.filtered}
}

// importCommits returns the branch's tip afterwards.
func (s *Session) importCommits(ctx context.Context, hostTip, branch, head gitops.ObjectID, hasFiles bool) (gitops.ObjectID, error) {
	repo := s.Store.Repo
	if err := s.fetch(ctx, hostTip, branch, head); err != nil {
		return hostTip, err
	}
	// An agent that makes a branch of its own and goes on there is followed. One that only looks at an old commit is not.
	podTip := head
	if branch != "" {
		if onward, _ := repo.IsAncestor(ctx, branch, head); !onward {
			podTip = branch
		}
	}
	if !repo.HasCommit(ctx, podTip) || podTip == s.PodTip {
		return hostTip, nil
	}
	want, leftOut, err := s.sieve(hostTip).Commits(ctx, podTip)
	if err != nil {
		return hostTip, err
	}
	if leftOut != nil {
		s.notify(notice.New("left-out", "left out of the agent's commits, as nested repositories, carried-in files, or files that your filters must store: %s", notice.Some(leftOut, 10)).
			Hinting("they are still in the worktree; s commit and s merge store the filtered ones; for a nested repository's files, remove its .git"))
	}
	forward, err := repo.IsAncestor(ctx, hostTip, want)
	if err != nil {
		return hostTip, err
	}
	if !forward && hostTip != s.HostTip {
		kept, err := s.keep(ctx, want)
		s.notify(notice.New("diverged", "you and the agent both moved %s; yours stands, and the agent's commits are kept as %s", s.Branch(), kept).
			Hinting("their changes are still in the worktree, uncommitted"))
		s.PodTip = podTip
		return hostTip, errors.Join(err, s.Save())
	}
	if err := s.moveBranch(ctx, hostTip, want, "import from the pod"); err != nil {
		return hostTip, err
	}
	if hasFiles {
		if err := s.resetIndex(ctx); err != nil {
			return want, err
		}
	}
	s.HostTip, s.PodTip, s.Undecided = want, podTip, nil
	return want, s.Save()
}

// moveBranch keeps the old tip whenever the new one doesn't contain it.
func (s *Session) moveBranch(ctx context.Context, from, to gitops.ObjectID, reason string) error {
	if forward, err := s.Store.Repo.IsAncestor(ctx, from, to); err != nil {
		return err
	} else if !forward {
		if _, err := s.keep(ctx, from); err != nil {
			return err
		}
	}
	return s.Store.Repo.MoveRef(ctx, s.branchRef(), to, from, reason)
}

// keep puts a commit out of reach of git gc, and returns the ref that does it.
func (s *Session) keep(ctx context.Context, commit gitops.ObjectID) (gitops.RefName, error) {
	ref := s.Ref("kept/" + commit.Short())
	return ref, s.Store.Repo.SetRefs(ctx, gitops.Refs{ref: commit})
}

func (s *Session) resetIndex(ctx context.Context) error {
	worktree, err := s.Worktree(ctx)
	if err != nil {
		return err
	}
	return worktree.ResetIndex(ctx)
}

// merging returns the commit that a sync left half merged, or "".
func (s *Session) merging() gitops.ObjectID {
	content, _ := os.ReadFile(filepath.Join(s.GitDir, "MERGE_HEAD"))
	return gitops.ObjectID(strings.TrimSpace(string(content)))
}

func (s *Session) importCheckpoints(ctx context.Context, hostTip gitops.ObjectID, refs gitops.Refs) error {
	var names []string
	var trees []gitops.ObjectID
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		if name, ok := strings.CutPrefix(ref.String(), paths.CheckpointRefs); ok && name > s.LastCheckpoint {
			names, trees = append(names, name), append(trees, refs[ref])
		}
	}
	if names == nil {
		return nil
	}
	if err := s.fetch(ctx, hostTip, slices.Clone(trees)...); err != nil {
		return err
	}
	for i, name := range names {
		s.LastCheckpoint = name
		if !s.Store.Repo.HasTree(ctx, trees[i]) {
			continue
		}
		tree, err := s.sieve(hostTip).Tree(ctx, trees[i])
		if err != nil {
			return err
		}
		nanoseconds, _ := strconv.ParseInt(name, 10, 64)
		if err := s.addTurnIfChanged(ctx, tree, hostTip, Turn{Kind: TurnAgent, Time: time.Unix(0, nanoseconds)}); err != nil {
			return err
		}
	}
	return s.Save()
}
