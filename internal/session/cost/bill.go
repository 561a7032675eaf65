package cost

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// A Bill is what the providers reported, and what it comes to at the user's prices.
type Bill struct {
	Usage    traffic.Usage `json:"usage"`
	Models   []Model       `json:"models"`
	Estimate Estimate      `json:"estimate"`
}

// A Model is one model's share of a bill. Name is empty for replies that named none.
type Model struct {
	Name     string        `json:"name"`
	Usage    traffic.Usage `json:"usage"`
	Estimate Estimate      `json:"estimate"`
}

// An Estimate is money, in whatever currency the user's prices are.
type Estimate struct {
	// Amount is nil when no token has a price.
	Amount *float64 `json:"amount"`
	// Complete is false when a price or a count is missing, which makes Amount a lower bound.
	Complete bool `json:"complete"`
}

// BillOf adds up a gateway's log.
func BillOf(log traffic.Log, prices map[string]settings.Price) Bill {
	bill := Bill{Usage: log.Usage(), Models: []Model{}, Estimate: Estimate{Complete: true}}
	byModel := log.UsageByModel()
	for _, name := range slices.Sorted(maps.Keys(byModel)) {
		model := Model{name, byModel[name], Estimate{Complete: true}}
		for _, estimate := range []*Estimate{&model.Estimate, &bill.Estimate} {
			estimate.Complete = estimate.Complete && Tokens(model.Usage).Known()
			estimate.add(model.Usage.Input, prices[name].Input)
			estimate.add(model.Usage.Output, prices[name].Output)
			estimate.add(model.Usage.CacheRead, prices[name].CacheRead)
			estimate.add(model.Usage.CacheWrite, prices[name].CacheWrite)
		}
		bill.Models = append(bill.Models, model)
	}
	return bill
}

func (e *Estimate) add(tokens traffic.Tokens, perMillion *float64) {
	e.Complete = e.Complete && (perMillion != nil || tokens.Sum == 0)
	if perMillion == nil || tokens.Sum == 0 {
		return
	}
	if e.Amount == nil {
		e.Amount = new(0.0)
	}
	*e.Amount += float64(tokens.Sum) * *perMillion / 1e6
}

func (e Estimate) String() string {
	if e.Amount == nil {
		return string(Unknown)
	}
	digits, bound := 2, "about"
	if *e.Amount < 1 {
		digits = 4
	}
	if !e.Complete {
		bound = "at least"
	}
	return fmt.Sprintf("%s %.*f", bound, digits, *e.Amount)
}

// Tokens is every token of a usage, as one count that knows what it is missing.
// A provider that gives no cache figure has counted those tokens as input.
func Tokens(u traffic.Usage) traffic.Tokens {
	return traffic.Tokens{Sum: u.Total(), Unknown: max(u.Input.Unknown, u.Output.Unknown)}
}

// Title names the model for people.
func (m Model) Title() string { return cmp.Or(m.Name, "(unnamed)") }
