package cost

import (
	"testing"

	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

func TestASumKeepsItsBound(t *testing.T) {
	unknown := Size{Bound: Unknown}
	for want, sum := range map[string]Size{
		"5":           sized(Exactly, 2).Plus(sized(Exactly, 3)),
		"at most 5":   sized(Exactly, 2).Plus(sized(AtMost, 3)),
		"at least 2":  unknown.Plus(sized(Exactly, 2)),
		"3 + unknown": sized(AtMost, 3).Plus(unknown),
		"unknown":     sized(Exactly, 0).Plus(unknown),
		"at least 3":  OfText("${A}b$$c$D"),
	} {
		if sum.String() != want {
			t.Errorf("got %s, want %s", sum, want)
		}
	}
}

func TestAnEstimateSaysWhatItLacks(t *testing.T) {
	million, missing := traffic.Tokens{Sum: 1e6}, traffic.Tokens{Unknown: 1}
	prices := map[string]settings.Price{"priced": {Input: new(3.0), Output: new(15.0)}}
	whole := traffic.Entry{Model: "priced", Usage: traffic.Usage{Replies: 1, Input: million, Output: million}}
	for _, c := range []struct {
		name, tokens, money string
		log                 traffic.Log
	}{
		{"all is priced", "2000000", "about 18.00", traffic.Log{whole}},
		{"no cache figure", "1000000", "about 3.00", traffic.Log{{Model: "priced", Usage: traffic.Usage{Replies: 1, Input: million, CacheWrite: missing}}}},
		{"no cache price", "2000000", "at least 3.00", traffic.Log{{Model: "priced", Usage: traffic.Usage{Replies: 1, Input: million, CacheRead: million}}}},
		{"one model unpriced", "4000000", "at least 18.00", traffic.Log{whole, {Model: "other", Usage: whole.Usage}}},
		{"no model priced", "2000000", "unknown", traffic.Log{{Model: "other", Usage: whole.Usage}}},
		{"a reply cut short", "at least 1000000", "at least 3.00", traffic.Log{{Model: "priced", Usage: traffic.Usage{Replies: 1, Input: million, Output: missing}}}},
		{"no usage given", "unknown", "unknown", traffic.Log{{Model: "priced", Usage: traffic.Usage{Replies: 1, Input: missing, Output: missing}}}},
	} {
		bill := BillOf(c.log, prices)
		if tokens := Tokens(bill.Usage); tokens.String() != c.tokens || bill.Estimate.String() != c.money {
			t.Errorf("%s: %s tokens for %s, want %s for %s", c.name, tokens, bill.Estimate, c.tokens, c.money)
		}
	}
}
