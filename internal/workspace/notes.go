package workspace

import (
	"path/filepath"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/feature/memory"
)

// Notes says where the host has the repository's memory. It is apart from every session, and so outlives them.
func (p *Place) Notes() memory.Options {
	return memory.Options{
		Dir: p.Sessions.NotesDir(), Project: p.Repo.Root,
		Team:   filepath.Join(p.Repo.Root, compose.TeamNotesDir),
		Config: filepath.Join(p.Repo.Root, compose.NoteKeysFile),
	}
}
