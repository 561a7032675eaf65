package compose

import (
	"errors"
	"io/fs"

	"github.com/git-omh/git-omh/internal/feature/memory/notekey"
)

// Where a repository keeps what its agents' notes must fit, and the team's notes.
const (
	NoteKeysFile = ".omh/memory.toml"
	TeamNotesDir = ".omh/notes"
)

// readNoteKeys validates memory.toml here, since in the pod a fault would only make the tools go missing.
func (c *composer) readNoteKeys() {
	if c.Repo == nil {
		return
	}
	text, err := c.Repo.Read(NoteKeysFile)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	if err == nil {
		_, notices, parseErr := notekey.ParseConfig(text, NoteKeysFile)
		c.Notices, err = append(c.Notices, notices...), parseErr
	}
	switch {
	case err == nil:
		c.NoteKeys = text + "\n" // an empty file allows any key, unlike no file
	case c.Has("memory"):
		c.fail(err)
	default:
		c.Dormant = append(c.Dormant, err)
	}
}
