package sources

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// An Action is what a sync does about one entry.
type Action string

// The actions. Only Install and Update write.
const (
	Install Action = "install"
	Update  Action = "update"
	Current Action = "current"
	// Keep is for an entry that the user wrote or edited, or that another source supplied.
	Keep Action = "keep"
)

// A Step is one pinned entry, and what becomes of it.
type Step struct {
	Pinned
	Source string `json:"source"`
	Action Action `json:"action"`
	Reason string `json:"reason,omitempty"`
	// From is its place in the source, and Note what is changed on the way. They are known if it was fetched.
	From string `json:"from,omitempty"`
	Note string `json:"note,omitempty"`

	url string
	// held is the hash that the catalogue had when the step was planned.
	held string
	item catalogue.Item
}

// Writes reports whether the step changes the catalogue.
func (s Step) Writes() bool { return s.Action == Install || s.Action == Update }

// Files is the size of what the step would write.
func (s Step) Files() int { return len(s.item.Files) }

// Changes are all that a sync would do. Its content has been fetched and verified.
type Changes struct {
	Pins  []Pin  `json:"sources"`
	Steps []Step `json:"entries"`
	// Left accounts for the rest of each source that was pinned anew.
	Left []Left `json:"left"`
	// Moved names the sources whose pins differ from the lock's.
	Moved   []string        `json:"moved"`
	Notices []notice.Notice `json:"-"`
}

// A Mode says how far a plan goes to the network.
type Mode int

// The modes.
const (
	// AsPinned fetches only the sources that have something to install.
	AsPinned Mode = iota
	// Verify fetches every pin.
	Verify
	// Repin fetches each source's ref, and pins what it finds.
	Repin
)

// A Planner plans the syncs of one checkout.
type Planner struct {
	Home home.Home
	// Top is the checkout's folder, or empty for the user's own sources.
	Top      string
	Progress func(line string)
}

// Plan works out what the catalogue needs of the sources. It changes nothing.
func (p Planner) Plan(ctx context.Context, lock Lock, declared []Source, mode Mode) (*Changes, error) {
	record, err := readInstalled(p.Home)
	if err != nil {
		return nil, err
	}
	plan := &Changes{Pins: []Pin{}, Steps: []Step{}, Left: []Left{}, Moved: []string{}}
	for _, source := range declared {
		pin, pinned := lock.pinOf(source)
		if !pinned && mode != Repin {
			return nil, notice.Errorf("there is no pin for the source %s as the settings have it", source.Name).
				At(LockFile, 0).
				Hinting("git omh sync --update")
		}
		var items []catalogue.Arrival
		if mode != AsPinned || slices.ContainsFunc(p.steps(pin, record), Step.Writes) {
			if pin, items, err = p.fetchPin(ctx, plan, source, pin, mode); errors.As(err, new(mismatch)) {
				return nil, notice.Errorf("%w", err).At(lock.label, 0).
					Hinting("see git log %s for who changed it; git omh sync --update pins the source again", lock.label)
			} else if err != nil {
				return nil, err
			}
		}
		if err := plan.add(pin, p.steps(pin, record), items); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// fetchPin returns the source's pin as mode has it, and an item for each of its entries.
func (p Planner) fetchPin(
	ctx context.Context,
	plan *Changes,
	source Source,
	locked Pin,
	mode Mode,
) (Pin, []catalogue.Arrival, error) {
	p.Progress("fetching " + source.URL)
	commit := locked.Commit
	if mode == Repin {
		commit = ""
	}
	fetched, err := fetch(ctx, source, commit, p.Top)
	if err != nil {
		return Pin{}, nil, err
	}
	defer fetched.discard()
	survey, err := fetched.survey(ctx, source)
	if err == nil {
		err = survey.findEntries(ctx)
	}
	if err != nil {
		return Pin{}, nil, err
	}
	if mode != Repin {
		items, err := survey.verified(ctx, locked)
		return locked, items, err
	}
	items, left := survey.found, survey.left()
	found := Pin{Source: source, Commit: fetched.commit}
	for _, item := range items {
		found.Entries = append(found.Entries, Pinned{item.Kind, item.Name, item.Hash()})
	}
	plan.Left, plan.Notices = append(plan.Left, left...), append(plan.Notices, warnings(left)...)
	if len(items) == 0 {
		return Pin{}, nil, nothingIn(source, warnings(left))
	}
	if found.Commit != locked.Commit || !slices.Equal(found.Entries, locked.Entries) {
		plan.Moved = append(plan.Moved, source.Name)
	}
	for _, old := range locked.Entries {
		if !slices.ContainsFunc(found.Entries, func(e Pinned) bool { return e.key() == old.key() }) {
			plan.Notices = append(
				plan.Notices,
				notice.New("left-source", "the source %s no longer has the %s %s, which stays in your catalogue",
					source.Name, old.Kind.Noun(), old.Name).
					Hinting("%s", notice.Command("git", "omh", "unuse", string(old.Kind), old.Name)),
			)
		}
	}
	return found, items, nil
}

func nothingIn(source Source, passedOver []notice.Notice) error {
	if len(passedOver) > 0 {
		return notice.Errorf("%s", passedOver[0].Text).
			Hinting("the source has nothing else, so it is of no use as it is")
	}
	return notice.Errorf("the source %s has no skill, rule, command or subagent, and no plugin", source.Name).
		Hinting("omh looks for plugins, for folders with a SKILL.md, and for .md files in folders named rules, " +
			"commands, subagents or agents; for a plugin that a marketplace only lists, give its name after the URL")
}

// A mismatch is an entry whose content is not what its lock promises.
type mismatch struct {
	entry  Pinned
	source string
}

func (m mismatch) Error() string {
	return fmt.Sprintf("the %s %s of the source %s doesn't match its hash, so nothing was installed",
		m.entry.Kind.Noun(), m.entry.Name, m.source)
}

// verified picks the items that the lock names.
func (s *survey) verified(ctx context.Context, locked Pin) ([]catalogue.Arrival, error) {
	byName := map[Pinned]catalogue.Arrival{}
	for _, a := range s.found {
		byName[Pinned{a.Kind, a.Name, a.Hash()}] = a
	}
	plain := sync.OnceValues(func() (map[Pinned]catalogue.Item, error) { return s.plainItems(ctx) })
	picked := make([]catalogue.Arrival, len(locked.Entries))
	for i, entry := range locked.Entries {
		var found bool
		if picked[i], found = byName[entry]; found {
			continue
		}
		byHash, err := plain()
		if err != nil {
			return nil, err
		}
		if picked[i].Item, found = byHash[Pinned{Kind: entry.Kind, Hash: entry.Hash}]; !found {
			return nil, mismatch{entry, locked.Name}
		}
		picked[i].Name = entry.Name
	}
	return picked, nil
}

// steps compares three hashes for each entry: the one that is pinned, the one that the catalogue
// holds, and the one that omh last installed. An entry is updated only if the last two agree and
// it came from the same URL. In every other case the user, or another source, owns what is there.
func (p Planner) steps(pin Pin, record installed) []Step {
	steps := make([]Step, len(pin.Entries))
	for i, entry := range pin.Entries {
		step := Step{
			Pinned: entry,
			Source: pin.Name,
			Action: Keep,
			url:    pin.URL,
			held:   catalogue.Held(p.Home, entry.Kind, entry.Name),
		}
		had, known := record.Entries[entry.key()]
		switch {
		case step.held == "":
			step.Action = Install
		case step.held == entry.Hash:
			step.Action = Current
		case !known:
			step.Reason = "you have your own of that name"
		case had.Hash != step.held:
			step.Reason = "you have edited it"
		case had.URL != pin.URL:
			step.Reason = "yours came from " + had.URL
		default:
			step.Action = Update
		}
		steps[i] = step
	}
	return steps
}

// add takes a source's steps. items is nil if it wasn't fetched.
func (p *Changes) add(pin Pin, steps []Step, items []catalogue.Arrival) error {
	for i, step := range steps {
		if at := slices.IndexFunc(p.Steps, func(other Step) bool { return other.key() == step.key() }); at >= 0 &&
			p.Steps[at].Hash != step.Hash {
			return clash(step.Pinned, p.Steps[at].Source, pin.Name)
		} else if at >= 0 {
			continue
		}
		if items != nil {
			step.item, step.From, step.Note = items[i].Item, items[i].From, items[i].Note
		}
		p.Steps = append(p.Steps, step)
	}
	p.Pins = append(p.Pins, pin)
	return nil
}

func clash(entry Pinned, one, other string) error {
	return notice.Errorf("the sources %s and %s differ on the %s %s", one, other, entry.Kind.Noun(), entry.Name).
		Hinting("narrow one of them with a path")
}
