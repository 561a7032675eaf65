package session

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
)

// PushOptions say where and how a session's branch is pushed.
type PushOptions struct {
	// Remote is where the base branch goes, if it is empty.
	Remote string
	Force  bool
	// In and Progress are given to git, which may have to ask for a password.
	In       io.Reader
	Progress io.Writer
}

// Push pushes the session's branch with the user's credentials.
func (s *Session) Push(ctx context.Context, changes Standing, options PushOptions) error {
	config, err := s.Store.Config(ctx)
	if err != nil {
		return err
	}
	remote := options.Remote
	if remote == "" {
		if remote, err = s.defaultRemote(config); err != nil {
			return err
		}
	}

	if changes.Uncommitted > 0 {
		files := notice.Count(changes.Uncommitted, "file")
		s.Store.Notify(notice.New("uncommitted", "the uncommitted changes to %s are not pushed", files).
			Hinting("git omh s commit %s", s.Name))
	}
	s.NoteHooksOff(ctx, "pre-push")
	if s.usesLFS(ctx, config) {
		s.Store.Notify(notice.New("lfs-not-pushed", "with hooks off, no LFS object is uploaded").
			Hinting("git lfs push %s %s", remote, s.Branch()))
	}

	args := []string{"push", "--recurse-submodules=no"}
	if options.Force {
		args = append(args, "--force-with-lease")
	}
	args = append(args, "--", remote, fmt.Sprintf("%s:%[1]s", s.branchRef()))
	defer trace.Start(ctx, "git", args...)()
	push := s.Store.Repo.Command(ctx, args...)
	push.Stdin, push.Stdout, push.Stderr = options.In, options.Progress, options.Progress
	if err := push.Run(); err != nil {
		return notice.Errorf("git push: %w", err).Hinting("after an amend or a rebase, pass --force")
	}
	return nil
}

// defaultRemote is the remote that git would push the base branch to.
func (s *Session) defaultRemote(config gitops.Config) (string, error) {
	base := "branch." + s.BaseBranch
	remote := cmp.Or(config[base+".pushremote"], config["remote.pushdefault"], config[base+".remote"], "origin")
	if config.Subsections("remote", "url")[remote] == "" {
		return "", notice.Errorf("this repository has no remote named %s", remote).
			Hinting("git remote add %s URL, or name one with --remote", remote)
	}
	return remote, nil
}
