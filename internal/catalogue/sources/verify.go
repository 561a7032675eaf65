package sources

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/git-omh/git-omh/internal/catalogue"
)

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

// plainItems returns each document and skill by its kind and hash, whatever plugin it is in.
// That is how an omh that took no plugins pinned them.
func (s *survey) plainItems(ctx context.Context) (map[Pinned]catalogue.Item, error) {
	all := slices.DeleteFunc(s.candidates(), func(c candidate) bool { return c.fault() != "" })
	if err := s.load(ctx, all); err != nil {
		return nil, err
	}
	items := map[Pinned]catalogue.Item{}
	for _, c := range all {
		c.origin = nil
		item := s.item(c)
		items[Pinned{Kind: c.kind, Hash: item.Hash()}] = item
	}
	return items, nil
}
