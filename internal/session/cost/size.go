// Package cost adds up what a profile puts into the model's context, and prices
// what the gateway metered. A figure that it can't know stays unknown.
package cost

import "strconv"

// A Size is a number of bytes, as far as it can be known before a launch.
type Size struct {
	// Bytes is nil when nothing is known.
	Bytes *int  `json:"bytes"`
	Bound Bound `json:"bound"`
}

// A Bound says how the true size relates to the one given.
type Bound string

// The bounds. Partial is an upper bound on one part, beside a part that is unknown.
const (
	Exactly Bound = "exactly"
	AtMost  Bound = "at most"
	AtLeast Bound = "at least"
	Partial Bound = "partial"
	Unknown Bound = "unknown"
)

func sized(bound Bound, bytes int) Size { return Size{&bytes, bound} }

// Plus adds two sizes. What is unknown makes the sum a lower bound.
func (s Size) Plus(other Size) Size {
	total, bound := 0, Exactly
	for _, part := range []Size{s, other} {
		if part.Bytes == nil {
			part = sized(AtLeast, 0)
		}
		total += *part.Bytes
		if bound == Exactly {
			bound = part.Bound
		} else if part.Bound != Exactly && part.Bound != bound {
			bound = Partial
		}
	}
	if total == 0 && bound != Exactly {
		return Size{Bound: Unknown}
	}
	return sized(bound, total)
}

func (s Size) String() string {
	switch {
	case s.Bytes == nil:
		return string(Unknown)
	case s.Bound == Exactly:
		return strconv.Itoa(*s.Bytes)
	case s.Bound == Partial:
		return strconv.Itoa(*s.Bytes) + " + unknown"
	}
	return string(s.Bound) + " " + strconv.Itoa(*s.Bytes)
}
