package mirror

import (
	"context"
	"maps"
)

// Push sends the host's changes. With none it doesn't dial, and with some it takes one round trip.
// Where a copy has changed too, it pulls that tree first.
func (h Host) Push(ctx context.Context, trees ...Tree) (Report, error) {
	return h.exchange(ctx, trees, func(sides []side, report *Report) error {
		for round := 1; ; round++ {
			again, err := h.store(ctx, sides, report, round == mostRounds)
			if err != nil || again == nil {
				return err
			}
			sides = again

			var overtaken []side
			for _, s := range sides {
				if !s.OneWay {
					s.Defer = nil
					overtaken = append(overtaken, s)
				}
			}
			if overtaken == nil {
				continue
			}
			pulled := Report{}
			err = h.pull(ctx, overtaken, &pulled)
			report.Conflicts = append(report.Conflicts, pulled.Conflicts...)
			if err != nil {
				return err
			}
		}
	})
}

// pending lists what the copy is expected to have of each file that the host has changed.
func (s side) pending(ctx context.Context, report *Report) listing {
	if !s.exists() {
		return nil // the folder was lost or put away, which deletes nothing
	}
	var skip []string
	if s.SkipIgnored {
		skip = ignoredIn(ctx, s.Path)
	}
	changes, stuck := s.changes(skip)
	report.addStuck(s, stuck)
	if s.Additive {
		maps.DeleteFunc(changes, func(_ string, e entry) bool { return e.Kind == absent })
	}
	for name := range changes {
		changes[name] = s.Agreed[name]
	}
	return changes
}

// store returns the trees that need another round.
func (h Host) store(ctx context.Context, all []side, report *Report, isLast bool) (again []side, err error) {
	asked := request{Operation: store}
	var sides []side
	var files []listing
	for _, s := range all {
		if pending := s.pending(ctx, report); len(pending) > 0 {
			asked.Trees, sides, files = append(asked.Trees, s.request()), append(sides, s), append(files, pending)
		}
	}
	if sides == nil {
		return nil, nil
	}

	answer, err := h.call(ctx, asked, func(c channel) (err error) {
		for i, s := range sides {
			if files[i], err = s.send(c, files[i], false); err != nil {
				return err
			}
		}
		return nil
	}, nil)
	if err != nil {
		return nil, err
	}

	for i, s := range sides {
		result := answer.Trees[i]
		if result.Gone {
			s.adopt(nil)
			result.Refused = files[i].names()
		}
		for _, name := range result.Refused {
			delete(files[i], name)
			if isLast {
				result.Stuck = append(result.Stuck, Stuck{name, "it keeps changing on the other side"})
			}
		}
		for _, stuck := range result.Stuck {
			delete(files[i], stuck.Path)
		}
		for name, e := range files[i] {
			s.agree(name, e)
		}
		if result.Refused != nil && !isLast {
			again = append(again, s)
		} else {
			report.addStuck(s, result.Stuck)
		}
	}
	return again, nil
}
