package cost

import (
	"cmp"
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
		for _, entry := range log {
			if entry.Model == name {
				_, price := traffic.Prices(prices).For(entry)
				model.Estimate.add(entry.Usage, price)
				bill.Estimate.add(entry.Usage, price)
			}
		}
		bill.Models = append(bill.Models, model)
	}
	return bill
}

func (e *Estimate) add(usage traffic.Usage, price traffic.Price) {
	charge := price.Of(usage)
	e.Complete = e.Complete && Tokens(usage).Known() && charge.Unpriced == nil
	if !charge.Priced {
		return
	}
	if e.Amount == nil {
		e.Amount = new(0.0)
	}
	*e.Amount += charge.Amount
}

func (e Estimate) String() string {
	if e.Amount == nil {
		return string(Unknown)
	}
	if !e.Complete {
		return "at least " + traffic.Money(*e.Amount)
	}
	return "about " + traffic.Money(*e.Amount)
}

// Tokens is every token of a usage, as one count that knows what it is missing.
// A provider that gives no cache figure has counted those tokens as input.
func Tokens(u traffic.Usage) traffic.Tokens {
	return traffic.Tokens{Sum: u.Total(), Unknown: max(u.Input.Unknown, u.Output.Unknown)}
}

// Title names the model for people.
func (m Model) Title() string { return cmp.Or(m.Name, "(unnamed)") }
