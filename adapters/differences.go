package adapters

import (
	"regexp"
	"slices"
	"strings"
)

// A Difference is one between the harness on its own and in a pod, with its reason.
type Difference struct {
	// Alone and InPod list what it has only there: "tool NAME", "model NAME" or
	// "METHOD HOST/PATH", where * stands for any text.
	Alone []string `toml:"alone"`
	InPod []string `toml:"in_pod"`
	Why   string   `toml:"why"`
}

// Declares reports whether the adapter accounts for something that the harness has only in a pod, or only alone.
func (a *Adapter) Declares(what string, inPod bool) bool {
	matches := func(pattern string) bool {
		return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$").MatchString(what)
	}
	return slices.ContainsFunc(a.Differences, func(d Difference) bool {
		if inPod {
			return slices.ContainsFunc(d.InPod, matches)
		}
		return slices.ContainsFunc(d.Alone, matches)
	})
}
