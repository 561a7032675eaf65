package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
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

// Publish makes the pod's HEAD and index follow the host's branch, which is the
// authority. The caller has refreshed the session, and no turn is under way.
func (s *Session) Publish(ctx context.Context) error {
	tip := s.HostTip
	if s.Phase == Ready {
		var err error
		if tip, err = s.Tip(ctx); err != nil {
			return err
		}
	}
	inStep := tip == s.HostTip && (s.PodTip != "" || s.Launch.Git == settings.GitOff)
	if inStep && s.PodGit().Has("HEAD") {
		return nil
	}
	return s.publish(ctx, tip)
}

// PublishIfQuiet takes the lock, and publishes unless a turn is under way.
func (s *Session) PublishIfQuiet(ctx context.Context) error {
	unlock, err := s.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if tip, err := s.Tip(ctx); err != nil || tip == s.HostTip || s.RefuseMidTurn(ctx) != nil {
		return err
	}
	return s.Publish(ctx)
}

func (s *Session) publish(ctx context.Context, tip gitops.ObjectID) error {
	if s.Launch.Git == "" { // no pod has been made yet
		s.HostTip = tip
		return s.Save()
	}
	config, err := s.Store.Config(ctx)
	if err != nil {
		return err
	}
	dir := s.PodGit()
	if !dir.Has("HEAD") {
		if err := s.initPodGit(config); err != nil {
			return err
		}
	}
	if err := s.copyIndex(ctx, config); err != nil {
		return err
	}
	s.HostTip, s.PodTip = tip, ""
	if s.Launch.Git != settings.GitOff {
		s.PodTip = tip
		err = errors.Join(dir.Write(s.branchRef().String(), []byte(tip+"\n"), 0o644), s.copyState("MERGE_HEAD"), s.copyState("MERGE_MSG"))
		if s.BaseBranch != "" && !strings.HasPrefix(s.BaseBranch, "omh/") && err == nil {
			err = s.publishBase(ctx, tip)
		}
	}
	if err = errors.Join(err, dir.Write("HEAD", []byte("ref: "+s.branchRef()+"\n"), 0o644)); err != nil {
		return fmt.Errorf("update the pod's git directory: %w", err)
	}
	return s.Save()
}

// publishBase moves the pod's copy of the base branch, unless the agent has commits of its own there.
func (s *Session) publishBase(ctx context.Context, tip gitops.ObjectID) error {
	ref := gitops.BranchRef(s.BaseBranch)
	if current := podRefs(s.PodGit())[ref]; current != "" && current != s.PodBase {
		if imported, _ := s.Store.Repo.IsAncestor(ctx, current, tip); !imported {
			return nil
		}
	}
	s.PodBase = s.BaseCommit
	return s.PodGit().Write(ref.String(), []byte(s.BaseCommit+"\n"), 0o644)
}

// copyState mirrors one of the files in which git notes a merge under way.
func (s *Session) copyState(name string) error {
	content, err := os.ReadFile(filepath.Join(s.GitDir, name))
	if err != nil {
		return s.PodGit().Remove(name)
	}
	return s.PodGit().Write(name, content, 0o644)
}

func (s *Session) initPodGit(config gitops.Config) error {
	dir, repo := s.PodGit(), s.Store.Repo
	if err := os.MkdirAll(filepath.Join(string(dir), "refs"), 0o755); err != nil {
		return err
	}
	files := map[string]string{"config": s.podConfig(config), "info/exclude": s.podExcludes(config), "objects/info/alternates": ""}
	if s.Launch.Git != settings.GitOff {
		files["objects/info/alternates"] = paths.HostObjects + "\n"
	}
	for name, source := range map[string]string{"shallow": repo.CommonDir, "info/attributes": repo.CommonDir, "info/sparse-checkout": s.GitDir} {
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
