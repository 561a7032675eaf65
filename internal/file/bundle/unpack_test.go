package bundle_test

import (
	"archive/tar"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/file/bundle"
)

func FuzzUnpackWritesOnlyInItsFolder(f *testing.F) {
	f.Add("link", "..", "link/file")
	f.Add("link", "../file", "link")
	f.Add("link", "/", "link/file")
	f.Add("link", "file", "../file")
	f.Fuzz(func(t *testing.T, link, target, name string) {
		// Even a faulty Unpack then stays in the test's own folder.
		if strings.Count(link+target+name, "..") > 3 {
			t.Skip()
		}
		top := t.TempDir()
		dir := top + "/a/b/into"
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		confine := func(path string) string {
			if filepath.IsAbs(path) {
				return dir + "/.." + strings.ReplaceAll(path, "..", ".")
			}
			return path
		}
		var stream bytes.Buffer
		archive := tar.NewWriter(&stream)
		// An entry that tar can't hold is left out.
		_ = archive.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: confine(link), Linkname: confine(target)})
		_ = archive.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: confine(name)})

		_, _ = bundle.Unpack(&stream, dir, true) // it may refuse
		err := filepath.WalkDir(top, func(file string, _ fs.DirEntry, err error) error {
			if file == dir {
				return fs.SkipDir
			}
			if !strings.HasPrefix(dir, file+"/") {
				t.Errorf("%s was written", file)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}
