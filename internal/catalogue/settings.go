package catalogue

import (
	"context"
	"path/filepath"

	"github.com/git-omh/git-omh/internal/file/keyed"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// ChangeSettings edits the catalogue's file of a harness's own settings at path, making it if it is new.
func ChangeSettings(ctx context.Context, h home.Home, path string, changes ...keyed.Setting) error {
	name, err := filepath.Rel(h.Dir, path)
	if err != nil {
		return err
	}
	file := File(h, name)
	_, err = file.Rewrite(ctx, func(before []byte) ([]byte, error) { return keyed.Apply(before, file.Name(), changes) })
	return err
}
