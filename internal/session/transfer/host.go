package transfer

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

// resolve follows the links in an absolute path of this machine, unless an agent could have made one of them.
func resolve(s *session.Session, file string) (string, error) {
	if err := refuseAgents(s, file); err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(file)
	if errors.Is(err, fs.ErrNotExist) {
		return "", notice.Errorf("there is no such file").At(file, 0).
			Hinting("write a path of the pod as %s:PATH", s.Name)
	} else if err != nil {
		return "", err
	}
	// A merge brings an agent's links into the checkout.
	root := s.Store.Repo.Root
	if _, leaves := below(root, resolved); passesThrough(root, file) && leaves {
		return "", notice.Errorf("a link in the repository leads out of it, to %s", resolved).At(file, 0).
			Hinting("name that path, if it is what you mean")
	}
	return resolved, nil
}

// refuseAgents refuses a path that goes through a folder which agents write to.
func refuseAgents(s *session.Session, file string) error {
	home := s.Store.Home
	for _, dir := range []string{home.Worktrees(), home.State(), home.Run(), home.Cache} {
		if passesThrough(dir, file) {
			return notice.Errorf("agents write to this folder, so omh follows no path through it").At(file, 0).
				Hinting("copy by way of a folder of your own, with git omh s cp")
		}
	}
	return nil
}

// passesThrough reports whether a folder on the way to file is in dir.
func passesThrough(dir, file string) bool {
	for step := filepath.Dir(file); ; step = filepath.Dir(step) {
		resolved, err := filepath.EvalSymlinks(step)
		if _, outside := below(dir, resolved); err == nil && !outside {
			return true
		}
		if step == filepath.Dir(step) {
			return false
		}
	}
}

// below returns the path of file in dir, whichever of that folder's names it goes by.
func below(dir, file string) (name string, outside bool) {
	resolved, _ := filepath.EvalSymlinks(dir)
	for _, spelling := range []string{dir, resolved} {
		name, err := filepath.Rel(spelling, file)
		if err == nil && filepath.IsLocal(name) {
			return name, false
		}
	}
	return "", true
}
