package traffic

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// Limits bound what a session's models may use, over all of its launches. Zero is no limit.
type Limits struct {
	Tokens int64 `json:"tokens,omitempty"`
	// Budget is money, in the currency of Prices.
	Budget float64 `json:"budget,omitempty"`
	Prices Prices  `json:"prices,omitempty"`
}

// Any reports whether there is a limit.
func (l Limits) Any() bool { return l.Tokens > 0 || l.Budget > 0 }

// A Bound says which limit stops a session.
type Bound string

// The limits. NoPrice stops a session that has a budget, and a model whose cost can't be counted.
const (
	TokenLimit  Bound = "tokens"
	BudgetLimit Bound = "budget"
	NoPrice     Bound = "no-price"
)

// A Stop is why a request to a model is refused.
type Stop struct {
	Limit  Bound  `json:"limit"`
	Reason string `json:"reason"`
	Hint   string `json:"hint"`
}

// Text is the reason and the way out, in one line.
func (s Stop) Text() string { return s.Reason + "; " + s.Hint }

// Judge returns why a session that has used what the log holds may not ask for a model, or nil if it may.
// asked is empty if the model isn't known, and its reply is then judged at the next request.
func (l Limits) Judge(used Log, asked string) *Stop {
	if total := used.Usage().Total(); l.Tokens > 0 && total >= l.Tokens {
		reason := fmt.Sprintf("the session has used %d tokens, and its limit is %d", total, l.Tokens)
		return &Stop{TokenLimit, reason, "a launch in the session goes on with the work"}
	}
	if l.Budget <= 0 {
		return nil
	}
	var spent float64
	for _, entry := range used {
		name, price := l.Prices.For(entry)
		charge := price.Of(entry.Usage.Plus(entry.Guessed))
		if charge.Unpriced != nil {
			return noPrice(name, charge.Unpriced)
		}
		spent += charge.Amount
	}
	// The margin is for sums such as 0.7 + 0.1, which come to a hair under 0.8.
	if spent >= l.Budget*(1-1e-9) {
		budget := strconv.FormatFloat(l.Budget, 'f', -1, 64)
		reason := fmt.Sprintf("the session has cost about %s, and its budget is %s", Money(spent), budget)
		return &Stop{BudgetLimit, reason, "go on with a larger --budget, or with --budget none"}
	}
	least := Usage{Input: Tokens{Sum: 1}, Output: Tokens{Sum: 1}}
	if missing := l.Prices[asked].Of(least).Unpriced; asked != "" && missing != nil {
		stop := noPrice(asked, missing)
		// Otherwise whoever follows the hint is stopped again, after the first reply.
		cached := Usage{CacheRead: Tokens{Sum: 1}, CacheWrite: Tokens{Sum: 1}}
		if later := l.Prices[asked].Of(cached).Unpriced; later != nil {
			stop.Hint += "; and likewise " + strings.Join(later, " and ") + ", if it caches"
		}
		return stop
	}
	return nil
}

func noPrice(model string, kinds []string) *Stop {
	if model == "" || model == others {
		return &Stop{NoPrice, "a reply named no model, so the budget can't count it", "go on with --budget none"}
	}
	reason := fmt.Sprintf("the model %s has no price for %s, so the budget can't count it",
		model, strings.Join(kinds, " or "))
	commands := make([]string, len(kinds))
	for i, kind := range kinds {
		commands[i] = notice.Command("git", "omh", "config", "set", fmt.Sprintf("prices.%q.%s", model, kind), "PRICE")
	}
	return &Stop{NoPrice, reason, "set what a million tokens cost: " + strings.Join(commands, "; ")}
}

// Money spells an amount, with more digits for a small one.
func Money(amount float64) string {
	if amount < 1 {
		return fmt.Sprintf("%.4f", amount)
	}
	return fmt.Sprintf("%.2f", amount)
}
