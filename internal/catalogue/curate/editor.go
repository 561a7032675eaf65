// Package curate changes a profile's settings: what is selected, what is switched on, and plain values.
package curate

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/file/tomledit"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// An Editor changes one layer of the settings.
type Editor struct {
	Home  home.Home
	Layer settings.Layer
	// Repo may be nil for the personal layer.
	Repo *gitops.Repo
	// Settings and Profile are as they resolve before the change.
	Settings *settings.Settings
	Profile  *compose.Profile
}

// A Change is what an edit did.
type Change struct {
	File    string         `json:"file"`
	Layer   settings.Layer `json:"layer"`
	Changed bool           `json:"changed"`
	// Summary says what now holds, whether or not it did before.
	Summary string          `json:"summary"`
	Notices []notice.Notice `json:"-"`
}

// RepoFile is a file of the checkout, by its path from the top. No link can lead it outside.
func RepoFile(h home.Home, repo *gitops.Repo, name string) textfile.File {
	return textfile.File{
		Path:  filepath.Join(repo.Root, name),
		Label: name,
		Root:  repo.Root,
		Lock:  h.State("locks", repo.ID()+"-files"),
	}
}

func (e Editor) file() textfile.File {
	switch e.Layer {
	case settings.Committed:
		return RepoFile(e.Home, e.Repo, settings.CommittedFile)
	case settings.Local:
		file := RepoFile(e.Home, e.Repo, settings.LocalFile)
		file.Perm = 0o600
		return file
	default:
		return catalogue.File(e.Home, filepath.Base(e.Home.Settings()))
	}
}

// edit changes the layer's file, and says which of the keys a stronger layer still decides.
func (e Editor) edit(ctx context.Context, keys []settings.Key, edit func(*tomledit.Document) error) (Change, error) {
	file := e.file()
	change := Change{File: file.Name(), Layer: e.Layer}
	if err := e.Home.Prepare(); err != nil {
		return change, err
	}
	if e.Layer == settings.Local {
		if err := e.exclude(ctx, settings.LocalFile); err != nil {
			return change, err
		}
	}
	var err error
	change.Changed, err = tomledit.EditFile(ctx, file, edit)
	for _, key := range keys {
		if winner, isSet := e.Settings.Lookup(key...); isSet && rank(winner.Layer) > rank(e.Layer) {
			change.Notices = append(change.Notices, notice.New("overridden", "%s also sets %s, and wins here",
				winner.Origin, key).
				Hinting("%s", unsetCommand(winner)))
		}
	}
	return change, err
}

func unsetCommand(a settings.Assignment) string {
	verb := map[settings.Layer]string{
		settings.Personal:  "config unset",
		settings.Committed: "repo unset --shared",
		settings.Local:     "repo unset",
	}
	return "git omh " + verb[a.Layer] + " " + notice.Command(a.Key.String())
}

func rank(layer settings.Layer) int {
	return slices.Index([]settings.Layer{settings.Personal, settings.Committed, settings.Local}, layer)
}

// shared reports whether what is written to the layer gets committed.
func (e Editor) shared() bool {
	return e.Layer == settings.Committed ||
		slices.ContainsFunc(e.Settings.Files, func(f *settings.File) bool { return f.Layer == e.Layer && !f.Believed })
}

// LocalFile makes the local settings if there are none, out of git's sight, and returns their path.
func (e Editor) LocalFile(ctx context.Context) (string, error) {
	if err := errors.Join(e.Home.Prepare(), e.exclude(ctx, settings.LocalFile)); err != nil {
		return "", err
	}
	_, err := e.file().Create(ctx, "")
	return e.file().Path, err
}

// exclude keeps a file in .omh out of commits, and changes no file of the project.
func (e Editor) exclude(ctx context.Context, name string) error {
	if e.Repo.Run(ctx, "check-ignore", "--quiet", "--no-index", name) == nil {
		return nil
	}
	if info, err := os.Lstat(filepath.Join(e.Repo.Root, compose.RepoDir)); err == nil && !info.IsDir() {
		return notice.Errorf("not a folder, so git can't be told to ignore the local settings in it").
			At(compose.RepoDir, 0).
			Hinting("put a real folder in its place")
	}
	exclude := RepoFile(e.Home, e.Repo, "")
	exclude.Path, exclude.Personal = filepath.Join(e.Repo.CommonDir, "info", "exclude"), true
	_, err := addLine(ctx, exclude, "/"+name)
	return err
}

func addLine(ctx context.Context, file textfile.File, line string) (bool, error) {
	return file.Rewrite(ctx, func(raw []byte) ([]byte, error) {
		text, err := textfile.Decode(raw, file.Name())
		if err != nil || slices.Contains(strings.Split(text, "\n"), line) {
			return raw, err
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		return textfile.EncodeAs(raw, text+line+"\n"), nil
	})
}
