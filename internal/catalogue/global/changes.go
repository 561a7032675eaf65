package global

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// An Action is one kind of change.
type Action string

// The actions. Keep moves a user's file aside, and Save copies a hand edit of the composed file.
const (
	Scrub   Action = "scrub"
	Save    Action = "save"
	Write   Action = "write"
	Update  Action = "update"
	Keep    Action = "keep"
	Link    Action = "link"
	Restore Action = "restore"
	Remove  Action = "remove"
)

// A Change is one thing that was done, or in a dry run would be.
type Change struct {
	Action Action `json:"action"`
	Path   string `json:"path"`
	// Other is the path that it was moved, copied or linked to, or for Restore moved from.
	Other string `json:"other,omitempty"`
}

// An Outcome is what an apply or an off did. It is whole even beside an error.
type Outcome struct {
	DryRun  bool            `json:"dry_run"`
	Changes []Change        `json:"changes"`
	Notices []notice.Notice `json:"-"`
}

// A changer is the one way in which files are changed, so a dry run can't differ from a real one.
type changer struct {
	Outcome
	home  home.Home
	state state
}

// change runs do with the state read under the lock.
func change(ctx context.Context, h home.Home, dryRun bool, do func(*changer) error) (Outcome, error) {
	c := &changer{Outcome: Outcome{DryRun: dryRun, Changes: []Change{}}, home: h}
	if !dryRun {
		if err := h.Prepare(); err != nil {
			return c.Outcome, err
		}
		unlock, err := atomicfile.Lock(ctx, h.State("global.lock"))
		if err != nil {
			return c.Outcome, err
		}
		defer unlock()
	}
	var err error
	if c.state, err = readState(h); err == nil {
		err = do(c)
	}
	return c.Outcome, err
}

func (c *changer) do(change Change, work func() error) error {
	if err := c.quietly(work); err != nil {
		return notice.Errorf("%w", err).At(c.home.Label(change.Path), 0).
			Hinting("make its folder writable, and run the command again")
	}
	c.Changes = append(c.Changes, change)
	return nil
}

// quietly is do for omh's own bookkeeping, which is not reported.
func (c *changer) quietly(work func() error) error {
	if c.DryRun {
		return nil
	}
	return work()
}

func (c *changer) saveState() error {
	return c.quietly(func() error { return c.state.save(c.home) })
}

func hash(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// saveHandEdit copies the composed file, unless it is what omh wrote or is about to write.
func (c *changer) saveHandEdit(next string) error {
	content, err := os.ReadFile(File(c.home))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return notice.Errorf("%w", err).At(c.home.Label(File(c.home)), 0).Hinting("move it away")
	case hash(content) == c.state.Written || string(content) == next:
		return nil
	}
	saved := c.home.State("global-edits", "AGENTS-"+hash(content)[:8]+".md")
	return c.do(Change{Save, File(c.home), saved}, func() error { return atomicfile.Write(saved, content, 0o600) })
}
