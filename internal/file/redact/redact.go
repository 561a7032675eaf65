// Package redact finds credentials in text and blanks them. It goes by shape, so
// it is a net and not a proof: a secret that looks like a word gets through.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

// A Kind says what a secret looks like, in words fit for a message.
type Kind string

// The kinds of secret.
const (
	PrivateKey    Kind = "private key"
	ProviderKey   Kind = "model provider key"
	ForgeToken    Kind = "forge token"
	CloudKey      Kind = "cloud key"
	ServiceToken  Kind = "service token"
	JWT           Kind = "JSON web token"
	URLCredential Kind = "credential in a URL"
	Authorization Kind = "authorization header"
	Assignment    Kind = "password or secret"
)

// A Finding places a secret without holding it, so it is safe to print.
type Finding struct {
	Kind Kind `json:"kind"`
	Line int  `json:"line"`
	// Start and End are byte offsets.
	Start int `json:"-"`
	End   int `json:"-"`
}

// Find returns the secrets in text, in order and without overlaps.
func Find(text string) []Finding {
	lower := strings.ToLower(text)
	var all []Finding
	for _, shape := range shapes() {
		if slices.ContainsFunc(shape.clues, func(clue string) bool { return strings.Contains(lower, clue) }) {
			all = append(all, shape.find(text)...)
		}
	}
	// Stable, so that the more specific shape names a secret that two of them match.
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })

	var found []Finding
	line, counted := 1, 0
	for _, next := range all {
		if last := len(found) - 1; last >= 0 && next.Start < found[last].End {
			found[last].End = max(found[last].End, next.End)
			continue
		}
		line += strings.Count(text[counted:next.Start], "\n")
		next.Line, counted = line, next.Start
		found = append(found, next)
	}
	return found
}

// Text returns text with Mask in place of each secret. Redact before cutting text
// short: half a key no longer looks like one.
func Text(text string) string {
	found := Find(text)
	if len(found) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, secret := range found {
		out.WriteString(text[done:secret.Start])
		out.WriteString(Mask)
		done = secret.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// LooksSecret reports whether a setting, variable or header holds a secret, by its
// name or by its value. A reference such as ${TOKEN} is not one.
func LooksSecret(key, value string) bool {
	return secretName(key) && !standIn(value) || len(Find(value)) > 0
}
