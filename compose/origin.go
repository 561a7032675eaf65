package compose

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// OriginVersion is the format of the files in the catalogue's origins folder.
const OriginVersion = 1

// An Origin says which harness an entry was written for, so that this harness can be given it unchanged.
type Origin struct {
	Version int    `json:"version"`
	Harness string `json:"harness"`
	// Path is the entry's file below that harness's folder for the kind, which is what gives a command its name.
	Path string `json:"path,omitempty"`
	// Text is that file, or a hook's native JSON, if the catalogue holds a translation of it.
	Text string `json:"text,omitempty"`
	// Digest is that of the catalogue's file when it arrived. After an edit, the catalogue's file is what counts.
	Digest string `json:"digest,omitempty"`
	// Release says which version of a plugin this is.
	Release string `json:"release,omitempty"`
}

// OriginFile is where an entry's origin is kept.
func OriginFile(h home.Home, kind Kind, name string) string {
	return filepath.Join(h.Dir, "origins", string(kind), name+".json")
}

// Digest names the content of a file.
func Digest(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

// readOrigin returns the zero Origin for an entry that was written for the catalogue.
func readOrigin(h home.Home, kind Kind, name string) (Origin, error) {
	var origin Origin
	file := OriginFile(h, kind, name)
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return origin, nil
	}
	var text string
	if err == nil {
		text, err = textfile.Decode(content, "")
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), &origin)
	}
	if err == nil && origin.Path != "" && !filepath.IsLocal(origin.Path) {
		err = fmt.Errorf("the path %q leads out of its folder", origin.Path)
	}
	switch {
	case origin.Version > OriginVersion:
		return Origin{}, notice.Errorf("a newer omh wrote it").At(h.Label(file), 0).Hinting("upgrade git omh")
	case err != nil:
		return Origin{}, notice.Errorf("%w", err).At(h.Label(file), 0).
			Hinting("remove it; the %s then counts as one that you wrote for omh", kind.Noun())
	}
	return origin, nil
}

// currentOrigin returns an entry's origin, which has a Text only while the entry is unedited.
func (c *composer) currentOrigin(kind Kind, name string) (Origin, error) {
	origin, err := readOrigin(c.Home, kind, name)
	if origin.Harness == "" {
		return origin, err
	}
	raw, _ := os.ReadFile(filepath.Join(c.Home.Dir, kind.File(name))) // a failure counts as an edit
	if Digest(raw) != origin.Digest {
		origin.Text = ""
	} else if origin.Text == "" {
		origin.Text = string(raw)
	}
	return origin, err
}

// restoreNative gives an imported hook the form that its own harness had it in.
func (c *composer) restoreNative(hook *hooks.Hook, o offer) error {
	if o.tier != FromCatalogue {
		return nil
	}
	origin, err := c.currentOrigin(Hooks, o.name)
	if origin.Text != "" && hook.Raw == nil {
		hook.Raw = map[string]json.RawMessage{origin.Harness: json.RawMessage(origin.Text)}
	}
	return err
}
