package cli

import (
	"cmp"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/feature/memory"
	"github.com/git-omh/git-omh/internal/notice"
)

type memoryCmd struct {
	List    memoryListCmd    `cmd:"" default:"1" help:"List the notes. This is the default."`
	Show    memoryShowCmd    `cmd:"" help:"Print a note."`
	Search  memorySearchCmd  `cmd:"" help:"Rank the notes as the agent's recall does."`
	Stale   memoryStaleCmd   `cmd:"" help:"List the notes whose time is up, or whose files have changed."`
	Rm      memoryRmCmd      `cmd:"" help:"Delete a personal note."`
	Promote memoryPromoteCmd `cmd:"" help:"Move a note into .omh/notes, to be committed for the team."`
}

// withNotes reports what do makes of the repository's notes.
func withNotes(env *Env, do func(*memory.Store) (report, error)) error {
	place, err := env.Place()
	if err != nil {
		return err
	}
	if err := env.Home.Prepare(); err != nil {
		return err
	}
	sessions, _ := place.Sessions.All() // a listing names what can't be read
	for _, s := range sessions {
		s.PullRecords(env.Ctx)
	}
	store, err := memory.Open(place.Notes())
	if err != nil {
		return err
	}
	defer store.Close()
	env.NotifyAll(store.Notices())
	r, err := do(store)
	if err != nil {
		return err
	}
	return env.Report(r)
}

type notesReport struct {
	Notes []memory.Note `json:"notes"`
	// More counts the matches past the limit.
	More int `json:"more"`

	whenNone string
}

func listNotes(env *Env, whenNone string, find func(*memory.Store) memory.Found) error {
	return withNotes(env, func(store *memory.Store) (report, error) {
		found := find(store)
		env.NotifyAll(found.Skipped)
		return notesReport{found.Notes, found.More, whenNone}, nil
	})
}

func (r notesReport) print(p *printer) {
	if len(r.Notes) == 0 {
		p.line("%s", r.whenNone)
		return
	}
	var rows [][]string
	for _, note := range r.Notes {
		gist, _, _ := strings.Cut(note.Text, "\n")
		if letters := []rune(gist); len(letters) > 72 {
			gist = string(letters[:71]) + "…"
		}
		if len(note.Stale) > 0 {
			gist = "stale: " + notice.Some(note.Stale, 3)
		}
		rows = append(rows, []string{note.Key, author(note), either(note.Date.IsZero(), "", age(note.Date)), gist})
	}
	p.table([]string{"KEY", "FROM", "AGE", "NOTE"}, rows)
	if r.More > 0 {
		p.line("and %d more; --limit shows them", r.More)
	}
}

func author(note memory.Note) string {
	return either(note.Team, "the team", cmp.Or(note.Session, "you"))
}

type memoryListCmd struct{}

func (*memoryListCmd) Run(env *Env) error {
	return listNotes(env, "no notes yet; an agent leaves them with its remember tool", (*memory.Store).List)
}

type memoryStaleCmd struct{}

func (*memoryStaleCmd) Run(env *Env) error {
	return listNotes(env, "no note is stale", (*memory.Store).Stale)
}

type memorySearchCmd struct {
	Words []string `arg:"" help:"What to look for in keys and text."`
	Limit uint16   `short:"n" default:"20" help:"Show at most this many."`
}

func (c *memorySearchCmd) Run(env *Env) error {
	return listNotes(env, "no note matches", func(store *memory.Store) memory.Found {
		return store.Recall(strings.Join(c.Words, " "), max(int(c.Limit), 1))
	})
}

type noteKey struct {
	Key string `arg:"" help:"The note's key, as git omh memory lists it."`
}

type memoryShowCmd struct{ noteKey }

// noteReport has two notes when the user and the team each have one under the key.
type noteReport struct {
	Notes []memory.Note `json:"notes"`
}

func (c *memoryShowCmd) Run(env *Env) error {
	return withNotes(env, func(store *memory.Store) (report, error) {
		found, err := store.Get(c.Key)
		env.NotifyAll(found.Skipped)
		if err == nil && len(found.Notes) == 0 {
			err = status(1)
		}
		return noteReport{found.Notes}, hintAtList(err)
	})
}

// hintAtList adds the way out that the store leaves unsaid, since an agent has no such command.
func hintAtList(err error) error {
	if err == nil || notice.HintOf(err) != "" {
		return err
	}
	return notice.Errorf("%w", err).Hinting("git omh memory lists the notes")
}

func (r noteReport) print(p *printer) {
	for i, note := range r.Notes {
		if i > 0 {
			p.line("")
		}
		p.heading(
			note.Key + ", from " + author(note) + either(note.Date.IsZero(), "", ", "+note.Date.Format(time.DateOnly)))
		for _, file := range note.Files {
			p.line("depends on %s", file.Path)
		}
		for _, reason := range note.Stale {
			p.line("stale: %s", reason)
		}
		p.text("\n" + note.Text + "\n")
	}
}

type memoryRmCmd struct{ noteKey }

type forgottenReport struct {
	Removed string `json:"removed"`
}

func (c *memoryRmCmd) Run(env *Env) error {
	return withNotes(env, func(store *memory.Store) (report, error) {
		return forgottenReport{c.Key}, hintAtList(store.Forget(c.Key))
	})
}

func (r forgottenReport) print(p *printer) { p.line("removed %s", r.Removed) }

type memoryPromoteCmd struct{ noteKey }

type promotedReport struct {
	Key  string `json:"key"`
	File string `json:"file"`
}

func (c *memoryPromoteCmd) Run(env *Env) error {
	return withNotes(env, func(store *memory.Store) (report, error) {
		file, err := store.Promote(c.Key)
		return promotedReport{c.Key, file}, err
	})
}

func (r promotedReport) print(p *printer) {
	p.line("moved %s to %s; read it, then commit it", r.Key, r.File)
}
