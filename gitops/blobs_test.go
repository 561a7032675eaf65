package gitops

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/testrepos"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func discover(t *testing.T, dir string) *Repo {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	repo, err := Discover(t.Context(), dir)
	must(t, err)
	return repo
}

func sampleRepo(t *testing.T, initFlags ...string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "origin")
	must(
		t,
		testrepos.Files{
			"AGENTS.md":  "rules\n",
			"sub/a b.md": "nested",
			"large":      strings.Repeat("x", textfile.MaxSize+1),
		}.Write(dir),
	)
	must(t, os.Symlink("AGENTS.md", filepath.Join(dir, "link")))
	must(t, testrepos.Init(dir, nil, initFlags...))
	return dir
}

func expectBlobs(t *testing.T, repo *Repo) {
	t.Helper()
	head, err := repo.Head(t.Context())
	must(t, err)
	blobs, err := repo.Blobs(t.Context(), head.Commit)
	must(t, err)
	for path, want := range map[string]Blob{
		"AGENTS.md":  {Content: []byte("rules\n")},
		"sub/a b.md": {Content: []byte("nested")},
		"link":       {Content: []byte("AGENTS.md"), Link: true},
	} {
		got, err := blobs.Read(t.Context(), path)
		if err != nil || string(got.Content) != string(want.Content) || got.Link != want.Link {
			t.Errorf("%s: got %+v, %v", path, got, err)
		}
	}
	for _, path := range []string{"absent", "sub", "sub/absent", "AGENTS.md/below"} {
		if _, err := blobs.Read(t.Context(), path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %v, want no such file", path, err)
		}
	}
	if _, err := blobs.Read(t.Context(), "large"); err == nil || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("large: got %v", err)
	}
}

func TestBlobsAreFoundInEveryKindOfClone(t *testing.T) {
	for name, commands := range map[string][]string{
		"plain":       {"clone ORIGIN ."},
		"alternates":  {"clone --shared ORIGIN ."},
		"blobless":    {"-C ORIGIN config uploadpack.allowFilter true", "clone --no-checkout --filter=blob:none file://ORIGIN ."},
		"maintenance": {"clone ORIGIN .", "maintenance run --task=loose-objects", "prune-packed"},
		"sparse":      {"clone --sparse ORIGIN ."},
		"sha256":      {"clone ORIGIN ."},
	} {
		t.Run(name, func(t *testing.T) {
			origin, dir := sampleRepo(t,
				"--object-format="+map[bool]string{false: "sha1", true: "sha256"}[name == "sha256"]), t.TempDir()
			for _, command := range commands {
				_, err := testrepos.Git(dir, strings.Fields(strings.ReplaceAll(command, "ORIGIN", origin))...)
				must(t, err)
			}
			expectBlobs(t, discover(t, dir))
		})
	}
}
