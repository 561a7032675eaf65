package tomledit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/git-omh/git-omh/internal/file/textfile"
)

func repositoryFile(t *testing.T) textfile.File {
	root := t.TempDir()
	return textfile.File{
		Path: filepath.Join(root, ".omh", "settings.toml"),
		Root: root,
		Lock: filepath.Join(t.TempDir(), "lock"),
	}
}

func TestTwentyEditsAtOnceLoseNone(t *testing.T) {
	file := repositoryFile(t)
	file.Initial, file.Perm = "# mine\n", 0o600
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			if changed, err := EditFile(t.Context(), file, add("use.rules", fmt.Sprint("rule", i))); !changed {
				t.Errorf("edit %d: %v", i, err)
			}
		})
	}
	group.Wait()
	raw, _ := os.ReadFile(file.Path)
	if text := string(raw); strings.Count(text, `"rule`) != 20 || !strings.HasPrefix(text, file.Initial) {
		t.Errorf("got %s", text)
	}
	entries, _ := os.ReadDir(filepath.Dir(file.Path))
	if info, _ := entries[0].Info(); len(entries) != 1 || info.Mode() != 0o600 {
		t.Errorf("the folder holds %v, with mode %v", entries, info.Mode())
	}
}

func TestAnEditThatChangesNothingMakesNoFile(t *testing.T) {
	file := repositoryFile(t)
	changed, err := EditFile(t.Context(), file, unset("a"))
	if _, statErr := os.Stat(file.Path); changed || err != nil || statErr == nil {
		t.Errorf("changed %v, error %v, stat %v", changed, err, statErr)
	}
}

func TestSymlinks(t *testing.T) {
	for _, c := range []struct {
		name, link, target string
		personal, followed bool
	}{
		{"personal file", ".omh/settings.toml", "../../outside/settings.toml", true, true},
		{"inside the repository", ".omh/settings.toml", "../settings.toml", false, true},
		{"file leaves", ".omh/settings.toml", "../../outside/settings.toml", false, false},
		{"folder leaves", ".omh", "../outside", false, false},
		{"into git's folder", ".omh/settings.toml", "../.git/config", false, false},
		{"loop", ".omh/settings.toml", "settings.toml", true, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			file := repositoryFile(t)
			file.Personal = c.personal
			link := filepath.Join(file.Root, c.link)
			_ = os.MkdirAll(filepath.Dir(link), 0o755)
			if err := os.Symlink(c.target, link); err != nil {
				t.Fatal(err)
			}
			_, err := EditFile(t.Context(), file, set("a", 1))
			raw, _ := os.ReadFile(file.Path)
			if (err == nil) != c.followed || (string(raw) == "a = 1\n") != c.followed {
				t.Errorf("got %q, %v", raw, err)
			}
			if _, err := os.Readlink(link); err != nil {
				t.Errorf("the link is gone: %v", err)
			}
		})
	}
}
