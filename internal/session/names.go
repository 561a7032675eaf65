package session

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// CheckName refuses a name that wouldn't do for a branch, a folder and a pod.
func CheckName(name string) error {
	odd := strings.ContainsFunc(name, func(r rune) bool {
		return r != '-' && r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
	valid := name != "" && len(name) <= 40 && name[0] != '-' && name[0] != '_' && !odd
	if !valid {
		return notice.Usagef("%q can't be a session's name", name).
			Hinting("use up to 40 letters, digits, - and _, such as fix-login")
	}
	return nil
}

// NextName is the name that a new session would get. A number is never used twice.
func (st *Store) NextName(ctx context.Context) (string, error) {
	s := &Session{Store: st}
	err := s.takeName(ctx, "")
	return s.Name, err
}

func (s *Session) takeName(ctx context.Context, wanted string) error {
	all, err := s.Store.All()
	if err != nil {
		return err
	}
	branches, err := s.Store.Repo.Refs(ctx, "refs/heads/omh")
	if err != nil {
		return err
	}
	if branches["refs/heads/omh"] != "" {
		return notice.Errorf("a branch named omh leaves no room for the sessions' omh/NAME").
			Hinting("git branch -m omh OTHER")
	}
	var taken []string
	for branch := range branches {
		name, _, _ := strings.Cut(strings.TrimPrefix(branch.String(), "refs/heads/omh/"), "/")
		taken = append(taken, name)
	}
	folders, _ := os.ReadDir(s.Store.Home.Worktrees(s.Store.ID))
	for _, folder := range folders {
		taken = append(taken, folder.Name())
	}
	for _, other := range all {
		if other.Phase != Removed || wanted == "" || other.HasCopies() {
			taken = append(taken, other.Name)
		}
	}
	s.Name = wanted
	if wanted == "" {
		s.Name = numberAfter(taken)
	} else if slices.Contains(taken, wanted) {
		return notice.Errorf("the name %s is taken by a session, or by the branch %s", wanted, s.Branch()).
			Hinting("choose another name")
	}
	s.ID = s.Name
	for n := 2; exists(s.StatePath(recordFile)); n++ {
		s.ID = fmt.Sprintf("%s.%d", s.Name, n)
	}
	return nil
}

func numberAfter(names []string) string {
	highest := 0
	for _, name := range names {
		if n, err := strconv.Atoi(strings.TrimPrefix(name, "s")); err == nil && name[0] == 's' && n < 1e6 {
			highest = max(highest, n)
		}
	}
	return fmt.Sprintf("s%02d", highest+1)
}
