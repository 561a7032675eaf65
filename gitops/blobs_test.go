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

func expectContract(t *testing.T, repo *Repo, read func(commit ObjectID, path string) (Blob, error)) {
	t.Helper()
	head, err := repo.Head(t.Context())
	must(t, err)
	for path, want := range map[string]Blob{"AGENTS.md": {[]byte("rules\n"), false}, "sub/a b.md": {[]byte("nested"), false}, "link": {[]byte("AGENTS.md"), true}} {
		got, err := read(head.Commit, path)
		if err != nil || string(got.Content) != string(want.Content) || got.Link != want.Link {
			t.Errorf("%s: got %+v, %v", path, got, err)
		}
	}
	for _, path := range []string{"absent", "sub", "sub/absent"} {
		if _, err := read(head.Commit, path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %v, want no such file", path, err)
		}
	}
	if _, err := read(head.Commit, "large"); err == nil || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("large: got %v", err)
	}
}

func TestBothReadersKeepOneContract(t *testing.T) {
	repo := discover(t, sampleRepo(t))
	for _, storage := range []string{"loose", "packed"} {
		for name, reader := range map[string]blobReader{"go-git": goGitReader{repo.CommonDir}, "git": programReader{repo.Git}} {
			t.Run(storage+"/"+name, func(t *testing.T) {
				expectContract(t, repo,
					func(commit ObjectID, path string) (Blob, error) { return reader.read(t.Context(), commit, path) })
			})
		}
		must(t, repo.Run(t.Context(), "gc", "--quiet"))
	}
}

func TestBlobsAreFoundWhereGoGitCannotServe(t *testing.T) {
	for name, commands := range map[string][]string{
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
			repo := discover(t, dir)
			expectContract(t, repo,
				func(commit ObjectID, path string) (Blob, error) { return repo.ReadBlob(t.Context(), commit, path) })
		})
	}
}
