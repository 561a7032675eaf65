package review

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestCheckArchive(t *testing.T) {
	manifest := fmt.Sprintf(`{"version": 1, "files": {"a": "%x"}}`, sha256.Sum256([]byte("A")))
	packed := func(files map[string]string) []byte {
		content, err := pack(files, time.Time{})
		must(t, err)
		return content
	}
	sound := packed(map[string]string{manifestName: manifest, "a": "A"})
	for want, content := range map[string][]byte{
		"":                            sound,
		"a doesn't match its hash":    packed(map[string]string{manifestName: manifest, "a": "B"}),
		"a is missing":                packed(map[string]string{manifestName: manifest}),
		"../b is not in the manifest": packed(map[string]string{manifestName: manifest, "a": "A", "../b": ""}),
		"no manifest.json":            packed(map[string]string{"a": "A"}),
		"a newer omh":                 packed(map[string]string{manifestName: `{"version": 2}`}),
		"unexpected EOF":              sound[:len(sound)-4],
		"invalid header":              []byte("this is only some text"),
	} {
		path := filepath.Join(t.TempDir(), "export.tar.gz")
		must(t, os.WriteFile(path, content, 0o600))
		archive, err := CheckArchive(path)
		switch {
		case want == "" && (err != nil || archive.SHA256 != fmt.Sprintf("%x", sha256.Sum256(content))):
			t.Errorf("a sound archive gives %+v, %v", archive, err)
		case want != "" && (err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path)):
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
