package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/mirror"
	"github.com/git-omh/git-omh/internal/notice"
)

// heed settles or names what an exchange couldn't simply carry over.
func (s *Session) heed(ctx context.Context, report mirror.Report) error {
	published := map[string]string{}
	for _, conflict := range report.Conflicts {
		if name, inGit := strings.CutPrefix(conflict.Path, string(s.PodGit())+"/"); inGit {
			published[name] = conflict.Kept
			defer os.RemoveAll(filepath.Dir(conflict.Kept)) // the host's own git has what was published
			continue
		}
		s.notify(notice.New("both-changed",
			"%s was changed both here and in the pod; it has the pod's version, and yours is kept as %s",
			s.label(conflict.Path), s.label(conflict.Kept)).
			Hinting("%s", notice.Command("git", "diff", "--no-index", conflict.Kept, conflict.Path)))
	}

	if slices.Contains(report.Gone, s.Dir()) {
		s.notify(notice.New("copy-gone", "its files were deleted on the engine %s, so it goes on from what was last pulled",
			s.EngineName()))
	}
	var stuck []string
	for _, file := range report.Stuck {
		isWork := func(dir string) bool { return strings.HasPrefix(file.Path+"/", dir+"/") }
		s.incomplete = s.incomplete || isWork(s.Dir()) || isWork(string(s.PodGit()))
		if name := s.label(file.Path); !slices.Contains(s.uncopied, name) {
			s.uncopied = append(s.uncopied, name)
			stuck = append(stuck, name+" ("+file.Reason+")")
		}
	}
	if stuck != nil {
		s.notify(notice.New("not-copied", "not copied between here and the engine %s: %s",
			s.EngineName(), notice.Some(stuck, 5)).Hinting("mend or rename it in git omh s shell %s", s.Name))
	}
	return s.settleGit(ctx, published)
}

// settleGit is for a tip that was published here while the pod, unaware of it, went on using git.
// published has the host's version of each file in the pod's git directory that both changed.
func (s *Session) settleGit(ctx context.Context, published map[string]string) error {
	if published[s.branchRef().String()] != "" {
		// The agent has committed, so the import must find that both sides have moved.
		s.HostTip = s.Mirror.Delivered
		return s.Save()
	}
	if published["index"] == "" {
		return nil
	}

	// With the new tip and the old index, the agent's next commit would undo the host's changes.
	tip := s.PodTip
	if tip != "" {
		s.PodTip = s.Mirror.Delivered
	}
	err := s.keepStagedInPod(ctx, s.HostTip)
	s.PodTip = tip
	return errors.Join(err, os.Rename(published["index"], filepath.Join(string(s.PodGit()), "index")), s.Save())
}

func (s *Session) label(path string) string {
	return s.Store.Home.Label(strings.TrimPrefix(path, s.Dir()+"/"))
}
