package catalogue

import (
	"errors"
	"io/fs"
	"os"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/compose/plugin"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// RecordOrigin stores where the item came from, in place of the origin of whatever had its name. The caller holds Lock.
func (i Item) RecordOrigin(h home.Home) error {
	file := compose.OriginFile(h, i.Kind, i.Name)
	if i.Origin == nil {
		if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	origin := *i.Origin
	origin.Version = compose.OriginVersion
	if origin.Path != "" || origin.Text != "" {
		origin.Digest = compose.Digest(i.Files[""].Bytes)
	}
	return atomicfile.WriteJSON(file, origin, 0o644)
}

// SetManifest gives a plugin its manifest.
func (i Item) SetManifest(manifest []byte) { i.Files[plugin.ManifestFile] = Content{Bytes: manifest} }
