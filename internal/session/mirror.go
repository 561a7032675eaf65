package session

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/file/mirror"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// On an engine that copies, the session's folders on the host are a mirror. Opening the
// session pulls, a verb works on the mirror as on any other session, and unlocking pushes.

// Mirror is what is stored of a session's copy on such an engine.
type Mirror struct {
	// Delivered is the last HostTip that the copy was given. It is empty while there is no copy.
	Delivered gitops.ObjectID `json:"delivered,omitempty"`
	// Volume names the one that holds it.
	Volume string `json:"volume,omitempty"`
	// Staged are the blobs that the pod's index names, and no commit may hold.
	Staged []gitops.ObjectID `json:"staged,omitempty"`
	// Folders are all that the latest pod keeps in step with the host.
	Folders []SharedFolder `json:"folders,omitempty"`
}

// A SharedFolder is one that is kept in step while the pod runs.
type SharedFolder struct {
	Path string `json:"path"`
	// OneWay says that only the host's changes count. Omit lists the names at its top that are not copied.
	OneWay bool     `json:"one_way,omitempty"`
	Omit   []string `json:"omit,omitempty"`
	// Secret says that it holds a login.
	Secret bool `json:"secret,omitempty"`
}

// IsCopied reports whether the session's engine has copies of its files, and not the files themselves.
func (s *Session) IsCopied() bool { return s.OnEngine != "" || s.Engine().Copies() != nil }

// HasCopies reports whether the engine has been sent the session's files, and has not been told to delete them.
func (s *Session) HasCopies() bool { return s.Mirror.Delivered != "" }

// awayFile is there from before a pod starts until a pull has followed its end. Without it the
// mirror has all of the session's work, and no command needs the engine.
func (s *Session) awayFile() string { return s.StatePath("away") }

// IsAway reports whether a pod may have changed the engine's copy since the host last saw it.
func (s *Session) IsAway() bool { return s.IsCopied() && exists(s.awayFile()) }

// homeCaches are what tools leave in a home, and the host has no use for.
func homeCaches() []string {
	return []string{".cache", ".npm", ".m2", ".gradle", ".rustup", ".cargo", "go", ".local/lib", ".local/share/pnpm"}
}

func (s *Session) trees() []mirror.Tree {
	var trees []mirror.Tree
	for _, folder := range s.Mirror.Folders {
		if folder.Secret && !exists(folder.Path) {
			continue
		}
		tree := mirror.Tree{Path: folder.Path, OneWay: folder.OneWay, Omit: folder.Omit, Conflicts: s.StatePath("conflicts")}
		switch folder.Path {
		case s.Dir():
			tree.Omit, tree.GitDir = []string{".git"}, string(s.PodGit())
		case string(s.PodGit()):
			tree.Defer = []string{"index"} // it is large, and any git status rewrites it
		case string(s.AgentHome()):
			tree.Leave = append(homeCaches(), inHome(paths.Services))
		}
		trees = append(trees, tree)
	}
	return trees
}

// treesAt returns the trees at these paths, or with none all that a pod changes.
func (s *Session) treesAt(dirs ...string) []mirror.Tree {
	return slices.DeleteFunc(s.trees(), func(tree mirror.Tree) bool {
		return tree.OneWay || dirs != nil && !slices.Contains(dirs, tree.Path)
	})
}

// Depart sends the session's files for a pod that is about to start on them. The caller holds the lock.
func (s *Session) Depart(ctx context.Context, folders []SharedFolder) error {
	if s.IsAway() && s.behind != nil {
		return s.behind
	}
	hadCopies, stale := s.HasCopies(), []string{s.SocketPath()}
	if !hadCopies {
		stale = s.copiedDirs() // an earlier session may have had this name
	} else if err := s.Engine().RemovePod(ctx, s.PodName()); err != nil {
		return err // its sockets are about to go
	}
	if err := s.Engine().Copies().Delete(ctx, stale...); err != nil {
		return err
	}
	site, err := s.Engine().Copies().Site(ctx)
	if err != nil {
		return err
	}
	s.Mirror.Volume = site.Volume
	s.Mirror.Folders, s.Mirror.Delivered = folders, cmp.Or(s.Mirror.Delivered, s.HostTip)
	if err := errors.Join(s.Save(), atomicfile.Write(s.awayFile(), nil, 0o600)); err != nil {
		return err
	}
	// Only a pull finds that a copy has been deleted on the engine, and so must be sent whole.
	if hadCopies {
		if err := s.pullTrees(ctx, s.treesAt()...); err != nil {
			return err
		}
	}
	return s.push(ctx)
}

func (s *Session) outOfReach(cause error) error {
	return notice.Errorf("%s is out of reach on the engine %s, so nothing was changed: %w", s.Name, s.EngineName(), cause).
		Hinting("%s", cmp.Or(notice.HintOf(cause), "try again when you are connected"))
}

// pull brings the pod's changes. If it can't, the mirror can still be read, and RefuseMidTurn stops any change.
func (s *Session) pull(ctx context.Context) error {
	if !s.IsAway() {
		return nil
	}
	s.pulledAt, s.uncopied, s.incomplete = s.Probe(ctx), nil, false
	hadFiles := s.HasFiles()
	s.dropEndedLogins(ctx)
	if err := s.pullTrees(ctx, s.treesAt()...); err != nil && ctx.Err() == nil && !s.toldOutOfReach {
		s.toldOutOfReach = true
		s.notify(notice.New("out-of-reach", "this is how it was last seen, since the engine %s is out of reach",
			s.EngineName()).Showing(err.Error()).Hinting("%s", notice.HintOf(s.behind)))
	}
	if !hadFiles && s.behind != nil {
		return s.behind // files made again from a checkpoint would pass for the user's edits
	} else if !hadFiles && s.HasFiles() {
		s.notify(notice.New("repaired", "the worktree had been deleted, and is made again from the engine's copy"))
	}
	if s.behind == nil && s.pulledAt.Pod == pod.Down {
		if s.pullIndex(ctx); s.behind == nil && s.uncopied == nil {
			return os.Remove(s.awayFile())
		}
	}
	return ctx.Err()
}

// pullTrees also keeps its error, as the reason why the mirror is behind.
func (s *Session) pullTrees(ctx context.Context, trees ...mirror.Tree) error {
	var report mirror.Report
	err := s.refuseOtherVolume(ctx)
	if err == nil {
		report, err = s.Engine().Copies().Pull(ctx, trees...)
	}
	s.behind = nil
	if err = errors.Join(err, s.heed(ctx, report)); err != nil {
		s.behind = s.outOfReach(err)
	}
	return err
}

// pullIndex is for whatever is about to read or replace the pod's index.
func (s *Session) pullIndex(ctx context.Context) {
	if trees := s.treesAt(string(s.PodGit())); s.IsAway() && s.behind == nil && len(trees) > 0 {
		trees[0].Defer = nil
		_ = s.pullTrees(ctx, trees...) // s.behind has it
	}
}

// PullRecords brings the gateway's log, the agent's home and the memory's notes, for a reader that holds no lock.
// What it can't bring is as it was last seen, and opening the session says so.
func (s *Session) PullRecords(ctx context.Context) {
	if s.IsAway() {
		_, _ = s.Engine().Copies().Pull(ctx, s.treesAt(s.StatePath("log"), string(s.AgentHome()), s.Store.NotesDir())...)
	}
}

// refuseStaleMirror returns an error if the agent, though quiet now, may have written since the pull.
func (s *Session) refuseStaleMirror(now Probe) error {
	if s.behind != nil {
		return s.behind
	}
	if s.incomplete {
		// A commit of the mirror would put those files back as they were.
		return notice.Errorf("%s has files that can't be copied from its engine, so nothing was changed: %s",
			s.Name, notice.Some(s.uncopied, 5)).Hinting("mend or rename them in git omh s shell %s", s.Name)
	}
	then := s.pulledAt
	movedOn := then.Pod == pod.Up && now.Pod == pod.Up && then.Attention.Turns != now.Attention.Turns
	if !now.midTurn() && (then.midTurn() || then.Refusal != nil || movedOn) {
		return notice.Errorf("the agent of %s was still at work a moment ago, so nothing was changed", s.Name).
			Hinting("run the command again")
	}
	return nil
}

// push sends the history first, so that the pod never has a ref without its commit.
func (s *Session) push(ctx context.Context) error {
	if err := s.refuseOtherVolume(ctx); err != nil {
		return err
	}
	if err := s.sendHistory(ctx); err != nil {
		return err
	}
	report, err := s.Engine().Copies().Push(ctx, s.trees()...)
	err = errors.Join(err, s.heed(ctx, report))
	if err == nil && report.Conflicts != nil {
		report, err = s.Engine().Copies().Push(ctx, s.trees()...) // settling them may have left more to send
		err = errors.Join(err, s.heed(ctx, report))
	}
	if err != nil || s.Mirror.Delivered == s.HostTip {
		return err
	}
	s.Mirror.Delivered = s.HostTip
	return s.Save()
}

// owesPush is false in the middle of a verb that was killed, whose files are neither the old nor the new.
func (s *Session) owesPush() bool {
	return s.IsAway() && s.behind == nil && s.Phase == Ready && s.Intent == nil
}

func (s *Session) pushingFirst(ctx context.Context, unlock func()) func() {
	return func() {
		defer unlock()
		if !s.owesPush() {
			return
		}
		// ctx may have bounded only the wait for the lock.
		if err := s.push(context.WithoutCancel(ctx)); err != nil {
			s.notify(notice.New("not-sent", "the changes are safe here, but the pod doesn't have them yet: %v", err).
				Hinting("the next command that reaches the engine %s sends them", s.EngineName()))
		}
	}
}

// PushIfAway makes sure that the pod has all that the host has changed. The caller doesn't hold the lock.
func (s *Session) PushIfAway(ctx context.Context) error {
	if !s.IsAway() {
		return nil
	}
	unlock, err := s.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if !s.owesPush() {
		return nil
	}
	if err := s.push(ctx); err != nil {
		s.behind = s.outOfReach(err)
	}
	return s.behind
}
