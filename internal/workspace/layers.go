package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// layers gathers the settings files that exist, and their faults.
type layers struct {
	files  []*settings.File
	faults error
}

func (l *layers) add(layer settings.Layer, label string, read func(label string) (string, error)) *settings.File {
	text, err := read(label)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	file, parseErr := settings.Parse(text, label, layer)
	l.files, l.faults = append(l.files, file), errors.Join(l.faults, err, parseErr)
	return file
}

// addTrackedLocal reads a local file that came with the clone, and so is not the user's word.
func (l *layers) addTrackedLocal(repo compose.RepoFiles) {
	if file := l.add(settings.Local, settings.LocalFile, repo.Read); file != nil {
		file.Believed = false
		file.Notices = append(file.Notices, notice.New("tracked-local",
			"%s is tracked by git, so it counts as the repository's and not as yours", settings.LocalFile).
			Hinting("git rm --cached %s", settings.LocalFile))
	}
}

func readPersonal(h home.Home) ([]*settings.File, error) {
	var l layers
	l.add(settings.Personal, h.Label(h.Settings()), func(label string) (string, error) {
		return textfile.Read(h.Settings(), label)
	})
	return l.files, l.faults
}

func (p *Place) readSettings(ctx context.Context) ([]*settings.File, error) {
	var l layers
	l.files, l.faults = readPersonal(p.Home)
	repo := compose.OnDisk(p.Repo.Root)
	l.add(settings.Committed, settings.CommittedFile, repo.Read)
	local := filepath.Join(p.Repo.Root, settings.LocalFile)
	if _, err := os.Lstat(local); err != nil {
		return l.files, l.faults
	}
	tracked, err := p.Repo.Tracks(ctx, settings.LocalFile)
	if tracked || err != nil {
		l.addTrackedLocal(repo)
	} else {
		l.add(settings.Local, settings.LocalFile, func(label string) (string, error) {
			return textfile.Read(local, label)
		})
	}
	return l.files, errors.Join(l.faults, err)
}

// CheckStaged judges what the next commit will hold. It reads neither the catalogue nor personal settings.
func CheckStaged(ctx context.Context, repo *gitops.Repo) ([]notice.Notice, error) {
	index, err := compose.ReadIndex(ctx, repo)
	if err != nil {
		return nil, err
	}
	var l layers
	l.add(settings.Committed, settings.CommittedFile, index.Read)
	l.addTrackedLocal(index)
	resolved := settings.Resolve(l.files, func(settings.Assignment) bool { return true })
	profile, err := compose.Compose(compose.Input{Settings: resolved, Repo: index, RepoOnly: true})
	return append(resolved.Notices, profile.Notices...), errors.Join(l.faults, err, errors.Join(profile.Dormant...))
}

// withDevcontainer puts what devcontainer.json amounts to above the personal layer, and below the repository's own.
func withDevcontainer(files []*settings.File, devcontainer *settings.File) []*settings.File {
	if devcontainer == nil {
		return files
	}
	at := 0
	if len(files) > 0 && files[0].Layer == settings.Personal {
		at = 1
	}
	return slices.Insert(files, at, devcontainer)
}
