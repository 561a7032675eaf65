package memory

import (
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
)

// Remember writes a personal note, in place of any with the same key, and returns
// it as stored. files are the project's files that it depends on.
func (s *Store) Remember(key, text string, files []string) (Note, error) {
	if len(redact.Find(key)) > 0 {
		return Note{}, notice.Errorf("the key looks like a secret").Hinting("name the topic, not the value")
	}
	key, err := cleanKey(key)
	if err != nil {
		return Note{}, err
	}
	if _, allowed := s.config.Lifetime(key); !allowed {
		return Note{}, notice.Errorf("the key %s fits no template", key).Hinting("use one of: %s", s.config.Describe())
	}
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if text == "" || len(text) > maxText {
		return Note{}, notice.Errorf("a note holds 1 to %d bytes, and this one has %d", maxText, len(text)).
			Hinting("keep one fact in each note")
	}
	note := Note{
		Key:     key,
		Session: s.options.Session,
		Date:    s.now().UTC().Truncate(time.Second),
		Text:    notice.Escape(redact.Text(text)),
	}
	if note.Files, err = s.dependencies(files); err != nil {
		return Note{}, err
	}
	return note, s.personalShelf(key).write(note)
}

// Forget removes a personal note. A team note is removed with git.
func (s *Store) Forget(key string) error {
	key, err := cleanKey(key)
	if err != nil {
		return err
	}
	personal := s.personalShelf(key)
	if err := personal.root.Remove(personal.path(key)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if team := s.teamShelf(); team != nil {
		if _, err := team.root.Lstat(team.path(key)); err == nil {
			return notice.Errorf("%s is a team note, which is read-only here", key).
				Hinting("to drop it for everyone, the user runs %s", notice.Command("git", "rm", ".omh/notes/"+fileName(key)))
		}
	}
	return noSuchNote(key)
}

// Promote moves a personal note among the team's, and returns the file to commit.
// It takes the place of a team note with the same key, which git still has.
func (s *Store) Promote(key string) (file string, err error) {
	key, err = cleanKey(key)
	if err != nil {
		return "", err
	}
	personal, team := s.personalShelf(key), s.teamShelf()
	if team == nil {
		return "", notice.Errorf("there is no folder for team notes")
	}
	note, err := personal.read(key)
	if errors.Is(err, fs.ErrNotExist) {
		return "", notice.Errorf("no personal note has the key %s", key).Hinting("git omh memory")
	}
	if err != nil {
		return "", err
	}
	// Whoever reviews the commit has to see all that later agents will read.
	note.Text, note.Session = notice.Escape(note.Text), redact.Text(note.Session)
	if err := team.write(note); err != nil {
		return "", err
	}
	return team.labelOf(fileName(key)), personal.root.Remove(personal.path(key))
}

func noSuchNote(key string) error { return notice.Errorf("no note has the key %s", key) }
