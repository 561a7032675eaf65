package cli

import (
	"fmt"
	"strconv"

	"github.com/alecthomas/kong"
)

// A budget is the value of --budget. Its amount is nil if the flag is absent, and zero for none.
type budget struct{ amount *float64 }

// Decode reads the flag for kong.
func (b *budget) Decode(ctx *kong.DecodeContext) error {
	var text string
	if err := ctx.Scan.PopValueInto("amount", &text); err != nil {
		return err
	}
	if text == "none" {
		b.amount = new(0.0)
		return nil
	}
	amount, err := strconv.ParseFloat(text, 64)
	if err != nil || !(amount > 0 && amount < 1e15) {
		return fmt.Errorf("%q is not an amount; write a number above zero with no currency, such as 2.50, or none", text)
	}
	b.amount = &amount
	return nil
}
