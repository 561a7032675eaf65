package trust

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/scoped"
)

// IsScoped reports whether an item is a scoped source.
func IsScoped(item Item) bool { return item.Kind == Scoped }

// ScopedOffer is what this machine's sources hand over. Their tags are shown too, since each declares its own.
func ScopedOffer(sources []scoped.RuleSet) Offer {
	offer := Offer{Covers: IsScoped}
	for _, source := range sources {
		front := "scopes: [" + strings.Join(source.Scopes, ", ") + "]"
		if source.Reason == scoped.Always {
			front = "always: true"
		}
		offer.Items = append(offer.Items, NewItem(Scoped, source.Slug, front+"\n\n"+source.Text))
	}
	return offer
}

// sourcesSeen is the part of the record that stays on the machine. A git note can be
// pushed, and a pod can read it, so it must hold neither a source's text nor its name.
type sourcesSeen struct {
	Version int    `json:"version"`
	Items   []Item `json:"items"`
}

func sourcesFile(h home.Home) string { return h.State("sources.json") }

// readSources takes a file that it can't understand for none, which shows every source anew.
func readSources(h home.Home) []Item {
	var seen sourcesSeen
	content, _ := os.ReadFile(sourcesFile(h))
	if json.Unmarshal(content, &seen) != nil || seen.Version != recordVersion {
		return nil
	}
	return seen.Items
}

// RecordSources notes the sources among items as those that the user has been shown, in every repository.
func RecordSources(h home.Home, items []Item) error {
	sources := slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return !IsScoped(item) })
	if slices.Equal(sources, readSources(h)) {
		return nil
	}
	return atomicfile.WriteJSON(sourcesFile(h), sourcesSeen{recordVersion, sources}, 0o600)
}

// Read returns the repository's record, together with the machine's sources.
func (s Store) Read(ctx context.Context) (Ledger, error) {
	record, err := s.readNote(ctx)
	record.Items = append(record.Items, readSources(s.Home)...)
	return record, err
}

// Update stores what edit makes of the record's items: sources on the machine, and the rest in the repository.
func (s Store) Update(ctx context.Context, edit func(Ledger) []Item) error {
	var items []Item
	err := s.updateNote(ctx, func(record Ledger) []Item {
		record.Items = append(record.Items, readSources(s.Home)...)
		items = edit(record)
		return slices.DeleteFunc(slices.Clone(items), IsScoped)
	})
	if err != nil {
		return err
	}
	return RecordSources(s.Home, items)
}
