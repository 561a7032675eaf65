package redact

import (
	"regexp"
	"strings"
	"sync"
)

// A shape is one way that secrets are written. The last group that takes part in
// a match is the secret.
type shape struct {
	kind Kind
	// clues are lower-case literals. Text with none of them is spared the pattern.
	clues   []string
	pattern func() *regexp.Regexp
	// accept sees the text of the match that leads up to the secret, and the secret.
	accept func(lead, secret string) bool
}

func newShape(kind Kind, clues, pattern string, accept func(lead, secret string) bool) shape {
	return shape{
		kind,
		strings.Fields(clues),
		sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }),
		accept,
	}
}

const (
	secretWords = `pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?`
	// anyValue is double-quoted, single-quoted or bare.
	anyValue = `(?:\\?"([^"\n]*[^"\n\\])\\?"|'([^'\n]+)'|([^\s"'` + "`" + `,;&\\=][^\s"'` + "`" + `,;&\\]*))`
)

var shapes = sync.OnceValue(func() []shape {
	return []shape{
		// A key that was cut short has no END line, and is a secret all the same.
		newShape(PrivateKey, "private", `-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`+
			`(?:(?:\s|\\[rn])+(?:[A-Za-z-]+: [^\n\\]*|[A-Za-z0-9+/=]{16,}))+`+
			`(?:(?:\s|\\[rn]|[A-Za-z0-9+/=])*-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----)?`, always),
		newShape(PrivateKey, "age-secret", `AGE-SECRET-KEY-1[A-Z0-9]{50,}`, always),
		newShape(ProviderKey, "sk-", `\bsk-(?:ant|proj|or|svcacct|admin)-[\w-]{16,}`, always),
		newShape(ProviderKey, "sk- gsk_ xai- hf_ pplx-", `\b(?:sk-|gsk_|xai-|hf_|pplx-)[A-Za-z0-9]{30,}`, always),
		newShape(ForgeToken, "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
			`\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})`, always),
		newShape(ForgeToken, "glpat- gldt- glrt- glptt-", `\bgl(?:pat|dt|rt|ptt)-[\w-]{20,}(?:\.\w+)*`, always),
		newShape(CloudKey, "akia asia", `\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`, always),
		newShape(CloudKey, "aiza ya29. gocspx- _v1_",
			`\b(?:AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{24,}|do[opr]_v1_[a-f0-9]{64})`, always),
		newShape(ServiceToken, "xox xapp- _live_ _test_ whsec_ npm_ pypi- lin_api_ hvs.",
			`\b(?:(?:xox[abeprs]|xapp)-\d[\w-]{15,}|(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{20,}|`+
				`(?:npm|lin_api)_[A-Za-z0-9]{36,}|pypi-AgE[\w-]{40,}|hvs\.[\w-]{24,})`, always),
		newShape(JWT, "eyj", `\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`, always),
		newShape(URLCredential, "://", `://[^\s/:@"']*:([^\s/"']+)@`, filledIn),
		newShape(URLCredential, "://", `https?://([\w-]{20,})@`, random),
		newShape(URLCredential, "sig= signature=", `(?i)[?&](?:[\w-]*-)?sig(?:nature)?=([\w%+/=-]{16,})`, always),
		newShape(Authorization, "authorization",
			`(?i)authorization["']?\s*[:=]\s*["']?(?:bearer|basic|token) +([\w.~+/=-]{8,})`, filledIn),
		newShape(Authorization, "bearer", `(?i)\bbearer +([\w.~+/=-]{16,})`, random),
		newShape(Authorization, "curl", `\bcurl\b[^\n]* (?:-u|--user)[ =]["']?[^\s:"']+:([^\s"']+)`, filledIn),
		newShape(Assignment, "--", `--[a-z-]*(?:password|secret|token|api-key) +`+anyValue, flagValue),
		newShape(Assignment, "pass pwd secret token key credential",
			`(?i)[\w.-]*(?:`+secretWords+`)\\?["']?[ \t]*(?::=|=>|=|:)[ \t]*`+anyValue, assigned),
	}
})

func (s shape) find(text string) []Finding {
	var found []Finding
	for _, match := range s.pattern().FindAllStringSubmatchIndex(text, -1) {
		group := len(match) - 2
		for match[group] < 0 {
			group -= 2
		}
		start, end := match[group], match[group+1]
		if s.accept(text[match[0]:start], text[start:end]) {
			found = append(found, Finding{Kind: s.kind, Start: start, End: end})
		}
	}
	return found
}
