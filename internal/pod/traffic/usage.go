package traffic

import "strconv"

// Tokens is a count that knows what it is missing.
type Tokens struct {
	Sum int64 `json:"sum"`
	// Unknown is the number of replies that did not give this figure.
	Unknown int `json:"unknown,omitempty"`
}

// Known reports whether Sum is the whole count.
func (t Tokens) Known() bool { return t.Unknown == 0 }

// String never passes an unknown count off as zero.
func (t Tokens) String() string {
	switch {
	case t.Known():
		return strconv.FormatInt(t.Sum, 10)
	case t.Sum == 0:
		return "unknown"
	}
	return "at least " + strconv.FormatInt(t.Sum, 10)
}

func (t Tokens) plus(other Tokens) Tokens {
	return Tokens{t.Sum + other.Sum, t.Unknown + other.Unknown}
}

// Usage is what providers reported. The four figures don't overlap: Input is
// what was neither read from a cache nor written to one.
type Usage struct {
	Replies    int    `json:"replies"`
	Input      Tokens `json:"input"`
	Output     Tokens `json:"output"`
	CacheRead  Tokens `json:"cache_read"`
	CacheWrite Tokens `json:"cache_write"`
}

// Plus adds two usages.
func (u Usage) Plus(other Usage) Usage {
	return Usage{
		u.Replies + other.Replies, u.Input.plus(other.Input), u.Output.plus(other.Output),
		u.CacheRead.plus(other.CacheRead), u.CacheWrite.plus(other.CacheWrite),
	}
}

// Total is every token that was reported.
func (u Usage) Total() int64 { return u.Input.Sum + u.Output.Sum + u.CacheRead.Sum + u.CacheWrite.Sum }
