package global

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// wrote reports whether the record's place has a file that is as omh wrote it.
func (l link) wrote() bool {
	if info, err := os.Lstat(l.Path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	content, err := os.ReadFile(l.Path)
	return err == nil && slices.Contains(l.Written, hash(content))
}

func holds(path, text string) bool {
	content, err := os.ReadFile(path)
	return err == nil && string(content) == text
}

// copy is link for a harness that follows no link, or that needs a text of its own.
// A file that is not as omh wrote it is kept aside, whether it is the user's own or an edit.
func (c *changer) copy(path, text string) error {
	record := c.state.linkAt(path)
	if record.wrote() && holds(path, text) {
		return nil
	}
	ours := record.wrote() || isOurs(c.home, path)
	// Both hashes count until the write is done, so a kill leaves a file that is known.
	record.Written = append(record.Written, hash([]byte(text)))
	if err := c.makeRoom(record, ours); err != nil {
		return err
	}
	err := c.do(Change{Action: Write, Path: path}, func() error {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if isOurs(c.home, path) {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
		return atomicfile.Write(path, []byte(text), 0o600)
	})
	if err != nil {
		return err
	}
	record.Written = []string{hash([]byte(text))}
	return c.saveState()
}

// copyCommands writes an editor's commands, and removes those that it is no longer to have.
// A file of the user's keeps its place.
func (c *changer) copyCommands(dir string, commands map[string]string) error {
	var faults error
	for _, record := range slices.Clone(c.state.Links) {
		if _, wanted := commands[filepath.Base(record.Path)]; wanted || filepath.Dir(record.Path) != dir {
			continue
		}
		if err := c.unlink(record); err != nil {
			faults = errors.Join(faults, err)
			continue
		}
		c.state.Links = slices.DeleteFunc(c.state.Links, func(l link) bool { return l.Path == record.Path })
	}
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		path := filepath.Join(dir, name)
		if exists(path) && !c.state.recordOf(path).wrote() {
			c.noteTaken(path, "the command "+name)
			continue
		}
		faults = errors.Join(faults, c.copy(path, commands[name]))
	}
	return errors.Join(faults, c.saveState())
}

func (c *changer) noteTaken(path, what string) {
	c.Notices = append(c.Notices,
		notice.New("name-taken", "%s of your catalogue is left out, since yours in %s has its name", what, c.home.Label(path)).
			Hinting("to have omh's, remove that one and run git omh global apply"))
}
