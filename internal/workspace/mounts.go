package workspace

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// Mounts are the folders that the mounts setting lends the agent, with a notice for each that it can't.
func (w *Workspace) Mounts() (mounts []pod.Mount, notices []notice.Notice) {
	own, _ := w.Settings.Own("mounts")
	for _, word := range w.Settings.Mounts {
		mount, err := w.mountFor(word, slices.Contains(own.Value.Words, word))
		if slices.ContainsFunc(mounts, func(m pod.Mount) bool { return m.Target == mount.Target }) {
			err = fmt.Errorf("another folder is at %s already", mount.Target)
		}
		if err != nil {
			setting, _ := w.Settings.Lookup("mounts")
			notices = append(notices, notice.New("not-mounted", "%s: %s is not lent: %v", setting.Origin, word, err).
				Hinting("correct it, or take it out of mounts"))
			continue
		}
		mounts = append(mounts, mount)
	}
	return mounts, notices
}

func (w *Workspace) mountFor(word string, usersOwn bool) (pod.Mount, error) {
	userHome, _ := os.UserHomeDir()
	userHome, checkout := realPath(userHome), realPath(w.Repo.Root)
	named := filepath.Clean(word)
	if rest, inHome := strings.CutPrefix(word+"/", "~/"); inHome {
		named = filepath.Join(userHome, rest)
	} else if !filepath.IsAbs(word) {
		named = filepath.Join(checkout, word)
	}
	source := realPath(named)
	if info, err := os.Stat(source); err != nil || !info.IsDir() {
		return pod.Mount{}, errors.New("there is no such folder")
	}
	// What was trusted is the name, and a later commit can point a link anywhere.
	if source != named && (!usersOwn || holds(checkout, named)) {
		return pod.Mount{}, fmt.Errorf("it is a link to %s", source)
	}
	for _, private := range []string{userHome, checkout, realPath(w.Home.Dir), realPath(w.Home.Cache)} {
		if holds(source, private) {
			return pod.Mount{}, fmt.Errorf("it holds %s, and so your secrets or other sessions", private)
		}
	}
	for _, own := range []string{w.Home.Worktrees(), w.Home.State(), w.Home.Run(), w.Home.Cache} {
		if holds(realPath(own), source) {
			return pod.Mount{}, errors.New("it is one of omh's own folders")
		}
	}
	// A socket answers through a read-only mount too.
	for _, system := range []string{"/run", "/dev", "/proc", "/sys"} {
		if holds(system, source) || holds(source, realPath(os.TempDir())) {
			return pod.Mount{}, errors.New("sockets and devices there would lead out of the pod")
		}
	}
	return pod.Mount{Source: source, Target: path.Join(paths.Lent, filepath.Base(named)), ReadOnly: true}, nil
}

func realPath(file string) string {
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	return file
}

func holds(dir, file string) bool {
	name, err := filepath.Rel(dir, file)
	return err == nil && filepath.IsLocal(name)
}

// addMounts tells the agent where the lent folders are, and the user which are missing.
func (w *Workspace) addMounts(profile *compose.Profile) {
	mounts, notices := w.Mounts()
	profile.Notices = append(profile.Notices, notices...)
	if mounts == nil {
		return
	}
	text := "The user has lent you these folders from outside the project. You can read them, and not change them.\n"
	for _, mount := range mounts {
		text += "\n- " + mount.Target
	}
	rule := compose.Rule{Name: "mounts", Tier: compose.FromOmh, From: "omh: mounts", Text: text + "\n"}
	profile.Rules = append(profile.Rules, rule)
}
