package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// PodGit is the git directory that the pod gets. With git off it has no history
// and no branch, and serves only for checkpoints.
func (s *Session) PodGit() agentdir.Dir { return agentdir.Dir(s.StatePath(s.podGitName())) }

func (s *Session) podGitName() string {
	if s.Launch.Git == settings.GitOff {
		return "git-off"
	}
	return "git"
}

// Publish makes the pod's git directory follow the host's: the branch, which is the authority, the
// refs that are lent, and the user's hooks. The caller has refreshed the session, and no turn is under way.
func (s *Session) Publish(ctx context.Context) error {
	if s.Launch.Git == "" { // no pod has been made yet
		return nil
	}
	config, err := s.Store.Config(ctx)
	if err != nil {
		return err
	}
	refs, err := s.Store.Repo.Branches(ctx)
	if err != nil {
		return err
	}
	tip := cmp.Or(refs.Refs[s.branchRef()], s.HostTip)
	inStep := tip == s.HostTip && (s.PodTip != "" || s.Launch.Git == settings.GitOff) && s.PodGit().Has("HEAD")
	if !inStep {
		if err := s.publishTip(ctx, config, tip); err != nil {
			return err
		}
	}
	if s.Launch.Git == settings.GitOff {
		return nil
	}
	return errors.Join(s.lend(ctx, config, refs), s.lendHooks(config))
}

// PublishIfQuiet takes the lock, and publishes unless a turn is under way.
func (s *Session) PublishIfQuiet(ctx context.Context) error {
	unlock, err := s.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if s.RefuseMidTurn(ctx) != nil {
		return nil
	}
	return s.Publish(ctx)
}

// publish tells the pod of a tip, or an index, that omh has just made.
func (s *Session) publish(ctx context.Context, tip gitops.ObjectID) error {
	if s.Launch.Git == "" { // no pod has been made yet
		if err := s.shareTip(ctx, tip); err != nil {
			return err
		}
		return s.Save()
	}
	config, err := s.Store.Config(ctx)
	if err != nil {
		return err
	}
	if err := s.publishTip(ctx, config, tip); err != nil {
		return err
	}
	return s.Publish(ctx)
}

// publishTip gives the pod the host's index and branch. It never writes over commits that the host doesn't have.
func (s *Session) publishTip(ctx context.Context, config gitops.Config, tip gitops.ObjectID) error {
	defer trace.Step(ctx, "update the pod's git directory")()
	s.pullIndex(ctx)
	dir := s.PodGit()
	if !dir.Has("HEAD") {
		if err := s.initPodGit(config); err != nil {
			return fmt.Errorf("make the pod's git directory: %w", err)
		}
	} else if reason := s.holdsPublishing(ctx); reason != nil {
		s.notify(notice.New("not-published", "the pod doesn't have your latest commits, since %v", reason).
			Hinting("%s", notice.HintOf(reason)))
		return s.Save()
	} else if err := s.keepStagedInPod(ctx, tip); err != nil {
		return err
	}
	if err := s.shareTip(ctx, tip); err != nil {
		return err
	}
	if err := s.copyIndex(ctx, config); err != nil {
		return fmt.Errorf("update the pod's index: %w", err)
	}
	err := s.noteStaged(ctx, config, tip)
	s.PodTip, s.PodBranch = "", ""
	if s.Launch.Git != settings.GitOff {
		s.PodTip, s.PodBranch = tip, tip
		err = errors.Join(err, s.copyMerge(), dir.Write(s.branchRef().String(), []byte(tip+"\n"), 0o644))
	}
	if err := errors.Join(err, dir.Write("HEAD", []byte("ref: "+s.branchRef()+"\n"), 0o644)); err != nil {
		return fmt.Errorf("update the pod's git directory: %w", err)
	}
	return s.Save()
}

// holdsPublishing returns the reason why the pod's git directory must be left alone, if there is one.
func (s *Session) holdsPublishing(ctx context.Context) error {
	// With git turned off and on again, the record has forgotten where the pod was.
	branch := podRefs(s.PodGit())[s.branchRef()]
	if s.PodTip == "" && branch != "" && !s.Store.Repo.HasCommit(ctx, branch) {
		s.PodTip = s.HostTip
	}
	if s.behind != nil {
		return s.behind
	}
	if operation := s.podOperation(); operation != "" {
		return notice.Errorf("git there is in the middle of %s", operation).
			Hinting("finish or abort it in git omh s shell %s", s.Name)
	}
	return cmp.Or(s.refuseUnimported(), s.refuseUserOperation())
}

// copyMerge gives the pod the merge that a sync has left, or takes away one that has ended.
func (s *Session) copyMerge() error {
	dir := s.PodGit()
	s.PodMerging = s.merging() != ""
	if !s.PodMerging {
		return errors.Join(dir.Remove("MERGE_HEAD"), dir.Remove("MERGE_MSG"))
	}
	return errors.Join(
		dir.Write("MERGE_MSG", []byte(s.syncMessage()+"\n"), 0o644),
		dir.Write("MERGE_HEAD", []byte(s.merging()+"\n"), 0o644))
}

func (s *Session) initPodGit(config gitops.Config) error {
	dir, repo := s.PodGit(), s.Store.Repo
	if err := os.MkdirAll(filepath.Join(string(dir), "refs"), 0o755); err != nil {
		return err
	}
	files := map[string]string{
		"config":                  s.podConfig(config),
		"info/exclude":            s.podExcludes(config),
		"objects/info/alternates": "",
	}
	if s.Launch.Git != settings.GitOff {
		files["objects/info/alternates"] = paths.HostObjects + "\n"
	}
	copied := map[string]string{
		"shallow":              repo.CommonDir,
		"info/attributes":      repo.CommonDir,
		"info/sparse-checkout": s.GitDir,
	}
	for name, source := range copied {
		if content, err := os.ReadFile(filepath.Join(source, name)); err == nil {
			files[name] = string(content)
		}
	}
	for name, content := range files {
		if err := dir.Write(name, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
