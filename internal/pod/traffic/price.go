package traffic

import "cmp"

// A Price is what a million tokens of one model cost. Nil is unknown.
type Price struct {
	Input      *float64 `json:"input,omitempty"`
	Output     *float64 `json:"output,omitempty"`
	CacheRead  *float64 `json:"cache_read,omitempty"`
	CacheWrite *float64 `json:"cache_write,omitempty"`
}

// Prices are by a model's name.
type Prices map[string]Price

// For returns the price of an entry's model, and the name that it is under. A provider may answer
// under a fuller name than was asked for. That name's price comes first, since it is what is billed.
func (p Prices) For(e Entry) (name string, price Price) {
	if price, found := p[e.Model]; found {
		return e.Model, price
	}
	name = cmp.Or(e.Asked, e.Model)
	return name, p[name]
}

// A Charge is what some usage comes to.
type Charge struct {
	Amount float64
	// Priced says that Amount covers at least one token.
	Priced bool
	// Unpriced names the kinds of token that were used and have no price, as the settings spell them.
	Unpriced []string
}

// Of prices a usage.
func (p Price) Of(u Usage) Charge {
	var charge Charge
	add := func(kind string, tokens Tokens, perMillion *float64) {
		switch {
		case tokens.Sum == 0:
		case perMillion == nil:
			charge.Unpriced = append(charge.Unpriced, kind)
		default:
			charge.Amount += float64(tokens.Sum) * *perMillion / 1e6
			charge.Priced = true
		}
	}
	add("input", u.Input, p.Input)
	add("output", u.Output, p.Output)
	add("cache_read", u.CacheRead, p.CacheRead)
	add("cache_write", u.CacheWrite, p.CacheWrite)
	return charge
}
