package sources

import (
	"context"
	"errors"
	"slices"

	"github.com/git-omh/git-omh/compose"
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
	// Top is the checkout's folder.
	Top      string
	Progress func(line string)
}

// Plan works out what the catalogue needs of the sources. It changes nothing.
func (p Planner) Plan(ctx context.Context, declared []Source, mode Mode) (*Changes, error) {
	lock, lockErr := ReadLock(compose.OnDisk(p.Top))
	record, recordErr := readInstalled(p.Home)
	if err := errors.Join(lockErr, recordErr); err != nil {
		return nil, err
	}
	plan := &Changes{Pins: []Pin{}, Steps: []Step{}, Moved: []string{}}
	for _, source := range declared {
		pin, pinned := lock.pinOf(source)
		if !pinned && mode != Repin {
			return nil, notice.Errorf("there is no pin for the source %s as the settings have it", source.Name).
				At(LockFile, 0).
				Hinting("git omh sync --update")
		}
		var items []catalogue.Item
		if mode != AsPinned || slices.ContainsFunc(p.steps(pin, record), Step.Writes) {
			var err error
			if pin, items, err = p.fetchPin(ctx, plan, source, pin, mode); err != nil {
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
) (Pin, []catalogue.Item, error) {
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
	items, notices, err := fetched.items(ctx, source)
	if err != nil {
		return Pin{}, nil, err
	}
	found := Pin{Source: source, Commit: fetched.commit}
	for _, item := range items {
		found.Entries = append(found.Entries, Pinned{item.Kind, item.Name, item.Hash()})
	}
	if mode != Repin {
		items, err = verified(locked, found, items)
		return locked, items, err
	}
	plan.Notices = append(plan.Notices, notices...)
	if len(items) == 0 {
		return Pin{}, nil, nothingIn(source, notices)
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
	return notice.Errorf("the source %s has no skill, rule, command or subagent", source.Name).
		Hinting("omh looks for folders with a SKILL.md, and for .md files in folders named rules, commands, " +
			"subagents or agents")
}

// verified picks the items that the lock names, and refuses any whose content is not what it promises.
func verified(locked, found Pin, items []catalogue.Item) ([]catalogue.Item, error) {
	picked := make([]catalogue.Item, len(locked.Entries))
	for i, entry := range locked.Entries {
		at := slices.Index(found.Entries, entry)
		if at < 0 {
			return nil, notice.Errorf("the %s %s of the source %s doesn't match its hash, so nothing was installed",
				entry.Kind.Noun(), entry.Name, locked.Name).
				At(LockFile, 0).
				Hinting("see git log %s for who changed it; git omh sync --update pins the source again", LockFile)
		}
		picked[i] = items[at]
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
func (p *Changes) add(pin Pin, steps []Step, items []catalogue.Item) error {
	for i, step := range steps {
		if at := slices.IndexFunc(p.Steps, func(other Step) bool { return other.key() == step.key() }); at >= 0 &&
			p.Steps[at].Hash != step.Hash {
			return clash(step.Pinned, p.Steps[at].Source, pin.Name)
		} else if at >= 0 {
			continue
		}
		if items != nil {
			step.item = items[i]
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
