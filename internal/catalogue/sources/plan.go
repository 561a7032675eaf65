package sources

import (
	"context"
	"errors"
	"slices"

	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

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
			pin, items, err = p.fetchPin(ctx, plan, source, pin, mode)
		}
		if errors.As(err, new(mismatch)) {
			return nil, notice.Errorf("%w", err).At(lock.label, 0).
				Hinting("see git log %s for who changed it; git omh sync --update pins the source again", lock.label)
		} else if err != nil {
			return nil, err
		}
		if err := plan.add(pin, p.steps(pin, record), items); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// fetchPin returns the source's pin as mode has it, and an item for each of its entries.
func (p Planner) fetchPin(
	ctx context.Context, plan *Changes, source Source, locked Pin, mode Mode,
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
		survey.personal = p.Top == ""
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
		return Pin{}, nil, nothingIn(source, left)
	}
	if found.Commit != locked.Commit || !slices.Equal(found.Entries, locked.Entries) {
		plan.Moved = append(plan.Moved, source.Name)
	}
	plan.Notices = append(plan.Notices, departures(locked, items)...)
	return found, items, nil
}

func nothingIn(source Source, left []Left) error {
	at := slices.IndexFunc(left, func(l Left) bool { return l.Reason == otherPlugin })
	if at >= 0 {
		return notice.Errorf("the source %s is another harness's plugin, as its %s shows", source.Name, left[at].Path).
			Hinting("omh loads Claude Code's plugins; copy this one's parts to that harness, and run git omh import")
	}
	passedOver := warnings(left)
	if len(passedOver) > 0 {
		return notice.Errorf("%s", passedOver[0].Text).
			Hinting("the source has nothing else, so it is of no use as it is")
	}
	place := source.URL
	if source.Path != "" {
		place = source.Path + " in " + source.URL
	}
	return notice.Errorf("%s has no skill, rule, command or subagent, and no plugin", place).
		Hinting("omh looks for plugins, for folders with a SKILL.md, and for .md files in folders named rules, " +
			"commands, subagents or agents; for a plugin that a marketplace only lists, give its name after the URL")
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
