// Package board is the terminal dashboard of all of a user's sessions.
//
// It only reads. Each key runs the omh command that the user could have typed, so the two can't disagree.
package board

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// Options are what a board is given.
type Options struct {
	Home    home.Home
	Engines pod.Engines
	In, Out *os.File
	// Omh is the program that carries out the keys.
	Omh string
	// Checkout is where a new session starts. If it is empty, that is the selected session's.
	Checkout string
	// Harnesses are those that a new session can have.
	Harnesses []string
}

// Run shows the board until the user leaves it. It returns the notices that came up, which outlast the screen.
func Run(ctx context.Context, options Options) ([]notice.Notice, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	b := &board{Options: options, ctx: ctx, feed: newFeed(options.Home, options.Engines), busy: map[string]string{}}
	_, err := tea.NewProgram(b, tea.WithContext(ctx), tea.WithInput(options.In), tea.WithOutput(options.Out)).Run()
	if ctx.Err() != nil || errors.Is(err, tea.ErrInterrupted) {
		err = nil
	}
	return b.notices, err
}

type board struct {
	Options
	ctx           context.Context
	feed          *feed
	width, height int

	loaded  bool
	entries []*entry
	// selected is an entry's key, so that the choice stays with its session when the order changes.
	selected string
	// started is the launch whose session is to be selected. Until it shows, keys are held back for it.
	started *start
	// top is the first entry that is in view.
	top int

	// showsScreen says that the preview is the agent's screen, and screen is the latest picture of that.
	showsScreen bool
	screen      screenshot
	// dialog is the question that the user is answering, if there is one.
	dialog *dialog
	// busy says what each session's background command is doing.
	busy map[string]string
	// outcome is what the last command said. It stays until the next key.
	outcome *outcome
	notices []notice.Notice
}

// A tick redraws the times waited.
type tick struct{}

func (b *board) Init() tea.Cmd { return tea.Batch(b.nextSnapshot, b.nextTick()) }

func (b *board) nextSnapshot() tea.Msg { return b.feed.next(b.ctx) }

func (b *board) nextTick() tea.Cmd {
	return tea.Tick(time.Second, func(time.Time) tea.Msg { return tick{} })
}

func (b *board) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		b.width, b.height = message.Width, message.Height
	case snapshot:
		b.take(message)
		return b, tea.Batch(b.nextSnapshot, b.selectStarted(message), b.shoot())
	case tick:
		if e := b.current(); e != nil && e.Need == wire.Working {
			return b, tea.Batch(b.nextTick(), b.shoot())
		}
		return b, b.nextTick()
	case screenshot:
		b.screen = message
	case outcome:
		b.conclude(message)
	case tea.PasteMsg:
		if b.holdBack(message) {
			break
		}
		if b.dialog != nil && b.dialog.field != nil {
			b.dialog.field.insert(message.Content)
		}
	case tea.KeyPressMsg:
		if message.String() != "ctrl+c" && b.holdBack(message) {
			break
		}
		b.outcome = nil
		if b.dialog != nil {
			return b, b.answer(message)
		}
		return b, b.press(message.String())
	}
	return b, nil
}

func (b *board) take(next snapshot) {
	at := b.position()
	b.loaded = true
	if next.err != nil {
		next.notices = append(next.notices, notice.New("board-stale", "the board is out of date: %v", next.err))
	} else {
		b.entries = next.entries
	}
	if b.current() == nil {
		b.moveTo(at)
	}
	for _, n := range next.notices {
		if slices.Contains(b.notices, n) {
			continue
		}
		b.notices = append(b.notices, n)
		if b.outcome == nil {
			b.outcome = &outcome{}
		}
		b.outcome.add(n)
	}
}

// position is the selected entry's index, or -1.
func (b *board) position() int {
	return slices.IndexFunc(b.entries, func(e *entry) bool { return e.key() == b.selected })
}

// current is the selected entry, or nil if there are none.
func (b *board) current() *entry {
	if at := b.position(); at >= 0 {
		return b.entries[at]
	}
	return nil
}

func (b *board) moveTo(at int) {
	if len(b.entries) > 0 {
		b.selected = b.entries[min(max(at, 0), len(b.entries)-1)].key()
	}
}

// A screenshot is the text on an agent's terminal.
type screenshot struct {
	of    string
	lines []string
	err   error
}

// shoot asks for the selected agent's screen, if that is on show.
func (b *board) shoot() tea.Cmd {
	e := b.current()
	if e == nil || !b.showsScreen {
		return nil
	}
	return func() tea.Msg {
		lines, err := e.Session.Supervisor().Screen(b.ctx)
		return screenshot{e.key(), lines, err}
	}
}
