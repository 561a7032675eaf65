package trust

import (
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/git-omh/git-omh/internal/notice"
)

// A State is how an item stands to the record.
type State string

// The states.
const (
	Known   State = "known"
	New     State = "new"
	Changed State = "changed"
	Removed State = "removed"
)

// A Disclosure is an item with what has happened to it.
type Disclosure struct {
	Kind  Kind   `json:"kind"`
	Name  string `json:"name"`
	State State  `json:"state"`
	// Detail is the body of a new or removed item, and the diff of a changed one.
	Detail string `json:"detail,omitempty"`
}

// An Offer is what a repository hands over now, out of the items that Covers picks.
// A launch of one harness says nothing about the files of another.
type Offer struct {
	Items  []Item
	Covers func(Item) bool
}

// Against accounts for each offered item, and each that the record has and the offer no longer does.
func (o Offer) Against(record Ledger) []Disclosure {
	disclosures := []Disclosure{}
	for _, item := range o.Items {
		d := Disclosure{Kind: item.Kind, Name: item.Name, State: Known}
		if at := slices.IndexFunc(record.Items, item.same); at < 0 {
			d.State, d.Detail = New, item.Text
		} else if old := record.Items[at]; old.Hash != item.Hash {
			d.State, d.Detail = Changed, difference(old.Text, item.Text)
		}
		disclosures = append(disclosures, d)
	}
	for _, old := range record.Items {
		if o.Covers(old) && !slices.ContainsFunc(o.Items, old.same) {
			if IsScoped(old) {
				old.Text = "" // it has left this machine's scope, and so stays off the screen
			}
			disclosures = append(disclosures, Disclosure{old.Kind, old.Name, Removed, old.Text})
		}
	}
	return disclosures
}

// Into returns the record's items with the offer accepted.
func (o Offer) Into(record Ledger) []Item {
	items := append(slices.DeleteFunc(slices.Clone(record.Items), o.Covers), o.Items...)
	slices.SortFunc(items, func(a, b Item) int { return strings.Compare(string(a.Kind)+a.Name, string(b.Kind)+b.Name) })
	return items
}

func difference(before, after string) string {
	if before == after {
		return "(only in a part that is not shown, such as a secret)"
	}
	_, hunks, _ := strings.Cut(string(diff.Diff("", []byte(before+"\n"), "", []byte(after+"\n"))), "@@")
	return "@@" + strings.TrimRight(hunks, "\n")
}

// CalledOut reports whether anything is new, changed or removed.
func CalledOut(disclosures []Disclosure) bool {
	return slices.ContainsFunc(disclosures, func(d Disclosure) bool { return d.State != Known })
}

// Unseen reports whether anything that would run is new or changed.
func Unseen(disclosures []Disclosure) bool {
	return slices.ContainsFunc(disclosures, func(d Disclosure) bool { return d.State == New || d.State == Changed })
}

// Notices names everything that will run, and then calls out each difference.
func Notices(disclosures []Disclosure) []notice.Notice {
	var names []string
	var callOuts []notice.Notice
	for _, d := range disclosures {
		if d.State != Removed && d.Kind != Setting && d.Kind != Scoped && d.Kind != Plugin {
			names = append(names, d.Name)
		}
		if d.State != Known {
			title := Item{Kind: d.Kind, Name: d.Name}.Title()
			callOuts = append(callOuts, notice.New("disclosure-"+string(d.State), "%s is %s", title, d.State).
				Showing(d.Detail))
		}
	}
	if names == nil {
		return callOuts
	}
	return append(
		[]notice.Notice{
			notice.New("repository-hooks", "this repository runs: %s", strings.Join(names, ", ")),
		}, callOuts...)
}
