package redact

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

func always(_, _ string) bool { return true }

func filledIn(_, value string) bool { return !standIn(value) }

// random reports whether value mixes letters and digits, as words seldom do.
func random(_, value string) bool {
	return !standIn(value) && strings.ContainsFunc(value, unicode.IsLetter) &&
		strings.ContainsFunc(value, unicode.IsDigit)
}

// flagValue tells "--token 3f9a1c" from "--token takes a value".
func flagValue(lead, value string) bool {
	return quoted(lead) && !standIn(value) || len(value) >= 6 && random(lead, value)
}

func quoted(lead string) bool { return strings.HasSuffix(lead, `"`) || strings.HasSuffix(lead, "'") }

// assigned judges NAME = VALUE. Source code is full of such lines, so the more a
// line looks like code, the more its value has to look like a secret.
func assigned(lead, value string) bool {
	nameEnd := strings.IndexAny(lead, "\\\"' \t:=")
	name, operator := lead[:nameEnd], strings.TrimRight(lead[nameEnd:], `\"'`)
	if !secretName(name) || standIn(value) {
		return false
	}
	password := passwordName().MatchString(name)
	switch {
	case !quoted(lead) && expression().MatchString(value):
		return false
	case operator == "=" && (name == strings.ToUpper(name) || strings.HasPrefix(name, "--")):
		return password || len(value) >= 8
	case password && quoted(lead):
		return !strings.Contains(strings.ToLower(value), "password") || random(lead, value)
	case password:
		return len(value) >= 6 && random(lead, value)
	default:
		return len(value) >= 12 && !strings.Contains(value, " ") && random(lead, value)
	}
}

// secretName goes by how a name ends: API_TOKEN is a secret, and TOKEN_URL is not.
func secretName(name string) bool {
	return passwordName().MatchString(name) || tokenName().MatchString(name)
}

// standIn reports whether value only points to a secret, or holds its place.
func standIn(value string) bool {
	return strings.Trim(value, "*xX.•… ") == "" || standInValue().MatchString(value)
}

var (
	passwordName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i:pass(?:word|wd|phrase)|[_.-](?:pass|pwd))$`)
	})
	tokenName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:secret|token|credentials?|authorization|` +
			`(?:api|access|secret|private|account|signing|encryption|master|license|auth)[_.-]?key)$`)
	})
	standInValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?i:bearer|basic|token) +)?(?:` +
			`\$[{(]|\$[A-Z_][A-Z0-9_]*$|\$[a-z_]+$|\$\d$|%[\w()]+%?$|%[sv]\W|\{\{|\{[\w:.]*\}$|<|` +
			`\[redacted\]|` + // references
			`~?\.{0,2}/[\w.-]+(?:/[a-z0-9_.-]+)+$|[a-z]+://[^@]*$|` + // where a secret is kept
			`[A-Z]+(?:_[A-Z0-9]+)+$|` + // the name of a variable
			`(?i:your[_ -]|(?:true|false|yes|no|on|off|none|null|nil|[01]|password|pass|secret|token|changeme|` +
			`example|placeholder)$))`)
	})
	// expression matches a call, an index or a chain of fields.
	expression = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`^[*&!]?[A-Za-z_][\w.:]*[(\[{]|^[*&!]?[A-Za-z_]\w{0,15}(?:\.[A-Za-z_]\w{0,30})+\)*$|^[(\[{]`)
	})
)
