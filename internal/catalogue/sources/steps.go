package sources

import "github.com/git-omh/git-omh/internal/catalogue"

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
