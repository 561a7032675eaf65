// Package catalogue writes to the user's catalogue. Package compose reads it.
package catalogue

import (
	"context"
	"path/filepath"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// File is a file of the catalogue. It is followed wherever it links, since that is often into a dotfiles repository.
func File(h home.Home, name string) textfile.File {
	path := filepath.Join(h.Dir, name)
	return textfile.File{Path: path, Label: h.Label(path), Personal: true, Lock: h.State("locks", "catalogue-file")}
}

// Lock keeps a second omh from installing entries between a look at the catalogue and a write to it.
func Lock(ctx context.Context, h home.Home) (unlock func(), err error) {
	if err := h.Prepare(); err != nil {
		return nil, err
	}
	return atomicfile.Lock(ctx, h.State("locks", "catalogue"))
}
