package sources

import (
	"context"
	"errors"
	"slices"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// Apply installs the plan's entries. One that has changed since the plan was made is kept.
func (p *Changes) Apply(ctx context.Context, h home.Home) error {
	unlock, err := catalogue.Lock(ctx, h)
	if err != nil {
		return err
	}
	defer unlock()
	record, err := readInstalled(h)
	if err != nil {
		return err
	}
	for i := range p.Steps {
		if err = p.Steps[i].apply(h, record); err != nil {
			break
		}
	}
	return errors.Join(err, record.write(h))
}

func (s *Step) apply(h home.Home, record installed) error {
	if s.Writes() {
		held := catalogue.Held(h, s.Kind, s.Name)
		switch {
		case held == s.Hash:
			s.Action = Current
		case held != s.held || s.item.Files == nil:
			s.Action, s.Reason = Keep, "it changed while omh was at work"
		default:
			if err := s.item.Install(h); err != nil {
				return err
			}
		}
	}
	had, known := record.Entries[s.key()]
	switch {
	case s.Action != Keep:
		record.Entries[s.key()] = receipt{URL: s.url, Hash: s.Hash}
	case known:
		had.Declined = s.Hash
		record.Entries[s.key()] = had
	}
	return nil
}

// Kept names each entry that stays as the user has it.
func (p *Changes) Kept(h home.Home) []notice.Notice {
	var notices []notice.Notice
	for _, step := range p.Steps {
		if step.Action == Keep {
			notices = append(notices, notice.New("kept", "the %s %s differs from the source %s, and is kept: %s",
				step.Kind.Noun(), step.Name, step.Source, step.Reason).
				Hinting("to take theirs, move %s away and run git omh sync",
					h.Label(catalogue.Path(h, step.Kind, step.Name))))
		}
	}
	return notices
}

// WriteLock puts the plan's pins into the lock file. Of the pins that are there, it keeps those that keep names.
// It returns the names of the entries that no pin had before.
func (p *Changes) WriteLock(
	ctx context.Context, file textfile.File, keep func(name string) bool,
) (fresh map[compose.Kind][]string, err error) {
	fresh = map[compose.Kind][]string{}
	_, err = file.Rewrite(ctx, func(raw []byte) ([]byte, error) {
		text, err := textfile.Decode(raw, file.Label)
		if err != nil {
			return nil, err
		}
		lock, err := parseLock(text, file.Label)
		if err != nil || len(lock.Pins)+len(p.Pins) == 0 {
			return raw, err
		}
		for _, step := range p.Steps {
			if !slices.ContainsFunc(lock.Pins, func(pin Pin) bool { return pin.find(step.Pinned) != nil }) {
				fresh[step.Kind] = append(fresh[step.Kind], step.Name)
			}
		}
		lock.Pins = append(slices.DeleteFunc(lock.Pins, func(pin Pin) bool { return !keep(pin.Name) }), p.Pins...)
		text, err = lock.text()
		return textfile.EncodeAs(raw, text), err
	})
	return fresh, err
}

// Beside refuses a plan that disagrees with the lock's other sources.
func (p *Changes) Beside(lock Lock) error {
	for _, step := range p.Steps {
		for _, pin := range lock.Pins {
			if other := pin.find(step.Pinned); other != nil && pin.Name != step.Source && other.Hash != step.Hash {
				return clash(step.Pinned, pin.Name, step.Source)
			}
		}
	}
	return nil
}

// Undeclared refuses a lock that pins a source which the settings no longer name.
func (l Lock) Undeclared(declared []Source) error {
	for _, pin := range l.Pins {
		if !slices.Contains(declared, pin.Source) {
			return notice.Errorf("it pins the source %s, which the settings don't have", pin.Name).At(LockFile, 0).
				Hinting("git omh sync --update")
		}
	}
	return nil
}

func (p Pin) find(entry Pinned) *Pinned {
	for i, own := range p.Entries {
		if own.Kind == entry.Kind && own.Name == entry.Name {
			return &p.Entries[i]
		}
	}
	return nil
}
