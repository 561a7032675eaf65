package mirror

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
)

// mostRounds bounds how often an exchange goes after files that keep changing.
const mostRounds = 3

// Pull brings the copies' changes. With none it takes one round trip, and with some two.
func (h Host) Pull(ctx context.Context, trees ...Tree) (Report, error) {
	return h.exchange(ctx, trees, func(sides []side, report *Report) error { return h.pull(ctx, sides, report) })
}

func (h Host) pull(ctx context.Context, sides []side, report *Report) error {
	for _, s := range sides {
		if !s.exists() {
			s.adopt(nil) // the folder was lost, not emptied, and the copy has its files
		}
	}
	for round := 1; ; round++ {
		report.Stuck = nil
		changes, err := h.survey(ctx, sides, report)
		if err != nil {
			return err
		}
		// A ref that has moved since the survey may name a commit that the survey didn't see.
		movedOn, err := h.fetch(ctx, sides, changes, report)
		if err != nil || !movedOn || round == mostRounds {
			return err
		}
	}
}

func (h Host) survey(ctx context.Context, sides []side, report *Report) ([]listing, error) {
	asked := request{Operation: survey}
	for _, s := range sides {
		tree := s.request()
		tree.Digest = s.Agreed.digest()
		asked.Trees = append(asked.Trees, tree)
	}
	answer, err := h.call(ctx, asked, nil, nil)
	if err == nil && slices.ContainsFunc(answer.Trees, func(r treeReply) bool { return r.Lost }) {
		for i, s := range sides {
			if answer.Trees[i].Lost {
				asked.Trees[i].Adopt, asked.Trees[i].Agreed = true, s.Agreed
			}
		}
		answer, err = h.call(ctx, asked, nil, nil)
	}
	if err != nil {
		return nil, err
	}

	changes := make([]listing, len(sides))
	for i, s := range sides {
		if answer.Trees[i].Gone {
			s.adopt(nil)
			report.Gone = append(report.Gone, s.Path)
		}
		changes[i] = answer.Trees[i].Changes
		maps.DeleteFunc(changes[i], func(name string, _ entry) bool {
			return !s.holds(name) || slices.Contains(s.Defer, name) || name == "." && changes[i][name].Kind != directory
		})
		report.addStuck(s, answer.Trees[i].Stuck)
	}
	return changes, nil
}

// fetch reports whether any file was no longer as surveyed.
func (h Host) fetch(ctx context.Context, sides []side, changes []listing, report *Report) (movedOn bool, err error) {
	asked := request{Operation: fetch}
	var deliveries []*delivery
	var changed []int
	for i, s := range sides {
		if len(changes[i]) == 0 {
			continue
		}
		tree := s.request()
		tree.Wanted, tree.Settled = listing{}, listing{}
		for _, name := range changes[i].names() {
			if mine, err := s.look(name); err == nil && mine == changes[i][name] {
				tree.Settled[name] = mine
			} else {
				tree.Wanted[name] = mine
			}
		}
		d := s.expect()
		defer d.discard()
		asked.Trees, deliveries, changed = append(asked.Trees, tree), append(deliveries, d), append(changed, i)
	}
	if changed == nil {
		return false, nil
	}

	_, err = h.call(ctx, asked, nil, func(c channel) error {
		for _, d := range deliveries {
			if err := d.receive(c); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return false, err
	}

	for n, d := range deliveries {
		s := sides[changed[n]]
		for name, e := range asked.Trees[n].Settled {
			s.agree(name, e)
		}
		for i, a := range d.arrivals {
			d.arrivals[i].expected = s.Agreed[a.name]
			movedOn = movedOn || a.entry != changes[changed[n]][a.name]
		}
		result := d.place(rule{overwrite: s.Conflicts == "", keepIn: s.Conflicts})
		for _, conflict := range result.conflicts {
			report.Conflicts = append(report.Conflicts, Conflict{filepath.Join(s.root, conflict.Path), conflict.Kept})
		}
		report.addStuck(s, d.stuck)
		movedOn = movedOn || result.refused != nil
	}
	return movedOn, nil
}
