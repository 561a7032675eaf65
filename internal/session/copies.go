package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/git-omh/git-omh/internal/file/mirror"
	"github.com/git-omh/git-omh/internal/notice"
)

// copiedDirs hold all that an engine has of this session alone.
func (s *Session) copiedDirs() []string { return []string{s.Dir(), s.StatePath(), s.RunPath()} }

// pullAll also brings what a pull leaves on the engine, such as ignored files, for a removal or a fork to keep.
func (s *Session) pullAll(ctx context.Context) {
	if !s.HasCopies() || s.behind != nil {
		return
	}
	trees := append(s.treesAt(), mirror.Tree{Path: s.StatePath(ServiceData)})
	for i := range trees {
		trees[i].GitDir, trees[i].Defer = "", nil
		if trees[i].Leave != nil {
			trees[i].Leave = homeCaches()
		}
	}
	_ = s.pullTrees(ctx, trees...) // s.behind has it
}

// leaveEngine deletes the engine's copies if the host has all that is in them, and otherwise says that they stay.
func (s *Session) leaveEngine(ctx context.Context) {
	if !s.HasCopies() || s.behind == nil && s.uncopied == nil && !s.IsAway() && s.dropCopies(ctx) == nil {
		return
	}
	s.notify(notice.New("copies-left", "its files stay on the engine %s too, which may have later work", s.EngineName()).
		Hinting("git omh s restore %s goes on with it; git omh s prune --removed deletes it", s.Name))
}

// dropCopies removes the session's pod and files from its engine.
func (s *Session) dropCopies(ctx context.Context) error {
	if !s.HasCopies() {
		return nil
	}
	var err error
	if s.IsAway() {
		err = s.Engine().RemovePod(ctx, s.PodName())
	}
	if err == nil {
		err = s.Engine().Copies().Delete(ctx, s.copiedDirs()...)
	}
	if err != nil {
		return fmt.Errorf("delete %s from the engine %s: %w", s.Name, s.EngineName(), err)
	}
	if err := os.Remove(s.awayFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.Mirror.Delivered, s.Mirror.Folders = "", nil
	return s.Save()
}

var errOtherVolume = errors.New("the engine no longer has the volume that its pod ran on")

// refuseOtherVolume keeps an empty volume from passing for a session in which nothing has changed.
func (s *Session) refuseOtherVolume(ctx context.Context) error {
	site, err := s.Engine().Copies().Site(ctx)
	if err != nil || !s.IsAway() || site.Volume == s.Mirror.Volume {
		return err
	}
	return notice.Errorf("%w", errOtherVolume).Hinting(
		"point the engine back at that machine; if the volume is lost, git omh s down %s goes on from what is here", s.Name)
}

// GiveUpLostVolume lets a session whose volume is no longer there go on from its mirror.
func (s *Session) GiveUpLostVolume(ctx context.Context) error {
	if !s.IsAway() || !errors.Is(s.refuseOtherVolume(ctx), errOtherVolume) {
		return nil
	}
	s.notify(notice.New("volume-lost", "%v, so it goes on from what was last pulled", errOtherVolume))
	return os.Remove(s.awayFile())
}

// dropEndedLogins deletes the copy of a login that the user has ended, which a pull would bring back.
func (s *Session) dropEndedLogins(ctx context.Context) {
	for _, folder := range s.Mirror.Folders {
		if folder.Secret && !exists(folder.Path) {
			_ = s.Engine().Copies().Delete(ctx, folder.Path) // the next pull tries again
		}
	}
}
