package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/file/mirror"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// HistoryDir stands for the repository's objects on an engine that copies. All its sessions there share it.
// The host puts each new pack in it, and deletes that once it has been sent.
func (s *Session) HistoryDir(site pod.Site) string {
	return filepath.Join(s.Store.CacheAt(site), "objects")
}

// sentHistory lists the objects that the engine has, each with all that it reaches.
type sentHistory struct {
	Version int               `json:"version"`
	Tips    []gitops.ObjectID `json:"tips"`
}

// sendHistory gives the engine what the pod's refs and index name, and it lacks.
func (s *Session) sendHistory(ctx context.Context) error {
	if s.Launch.Git == settings.GitOff {
		return nil
	}
	copies := s.Engine().Copies()
	site, err := copies.Site(ctx)
	if err != nil {
		return err
	}
	dir := s.HistoryDir(site)
	unlock, err := atomicfile.Lock(ctx, dir+".lock")
	if err != nil {
		return err
	}
	defer unlock()

	var sent sentHistory
	content, _ := os.ReadFile(dir + ".json")
	if json.Unmarshal(content, &sent) != nil || sent.Version != 1 {
		sent = sentHistory{Version: 1}
	}
	lacking := s.lackingIn(sent)
	if lacking == nil {
		return nil
	}

	defer trace.Step(ctx, "send the history")()
	packs := filepath.Join(dir, "pack")
	if err := s.Store.Repo.PackInto(ctx, dir, lacking, sent.Tips); err != nil {
		return fmt.Errorf("pack the history for the engine %s: %w", s.EngineName(), err)
	}
	report, err := copies.Push(ctx, mirror.Tree{Path: dir, OneWay: true, Additive: true})
	if err == nil && report.Stuck != nil {
		err = fmt.Errorf("send %s: %s", report.Stuck[0].Path, report.Stuck[0].Reason)
	}
	if err != nil {
		return err
	}
	sent.Tips = append(sent.Tips, lacking...)
	return errors.Join(atomicfile.WriteJSON(dir+".json", sent, 0o600), os.RemoveAll(packs))
}

func (s *Session) lackingIn(sent sentHistory) (lacking []gitops.ObjectID) {
	needed := append([]gitops.ObjectID{s.HostTip, s.BaseCommit}, s.Mirror.Staged...)
	needed = slices.AppendSeq(needed, maps.Values(s.lentRefs().Refs))
	known := map[gitops.ObjectID]bool{}
	for _, id := range sent.Tips {
		known[id] = true
	}
	for _, id := range needed {
		if !known[id] {
			known[id], lacking = true, append(lacking, id)
		}
	}
	return lacking
}

// noteStaged records the blobs that the index has beyond tip, as it is given to the pod.
func (s *Session) noteStaged(ctx context.Context, config gitops.Config, tip gitops.ObjectID) error {
	if !s.IsCopied() {
		return nil
	}
	staged, err := s.Store.Repo.Worktree(s.Dir(), s.GitDir, config).StagedSince(ctx, tip)
	s.Mirror.Staged = nil
	for _, d := range staged {
		if d.New.ID != "" && !d.New.IsSubmodule() {
			s.Mirror.Staged = append(s.Mirror.Staged, d.New.ID)
		}
	}
	return err
}
