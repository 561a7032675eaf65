package textfile

import (
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// MaxKeys bounds a TOML file, whose decoder compares each key with all that came before it.
const MaxKeys = 2000

// CheckDepth refuses JSON or TOML whose brackets nest past MaxDepth, before a recursive
// parser sees it, and TOML with more than MaxKeys keys. comment is what starts a line comment.
func CheckDepth(text, label, comment string) error {
	depth, keys := 0, 0
	for at := 0; at < len(text); at++ {
		c := text[at]
		if comment == "#" {
			keys = countKey(keys, text, at)
		}
		switch {
		case keys > MaxKeys:
			return notice.Errorf("more than the limit of 2,000 keys and tables").At(label, LineAt(text, at)).
				Hinting("shorten it")
		case c == '"' || c == '\'':
			at = endOfString(text, at)
		case strings.HasPrefix(text[at:], comment):
			for at < len(text) && text[at] != '\n' {
				at++
			}
		case c == '[' || c == '{':
			depth++
			if depth > MaxDepth {
				return notice.Errorf("nested past the limit of %d levels", MaxDepth).At(label, LineAt(text, at)).
					Hinting("flatten it")
			}
		case c == ']' || c == '}':
			depth = max(depth-1, 0)
		}
	}
	return nil
}

func endOfString(text string, start int) int {
	quote := text[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[start:], triple) {
		quote = triple
	}
	for at := start + len(quote); at < len(text); at++ {
		switch {
		case text[at] == '\\' && quote[0] == '"':
			at++
		case strings.HasPrefix(text[at:], quote):
			return at + len(quote) - 1
		case text[at] == '\n' && len(quote) == 1:
			return at
		}
	}
	return len(text)
}

// countKey adds the key or table that TOML has at an offset. Each [[table]] starts afresh, as it does in the decoder.
func countKey(keys int, text string, at int) int {
	startsLine := text[at] == '[' && strings.HasSuffix("\n"+strings.TrimRight(text[max(at-64, 0):at], " \t"), "\n")
	switch {
	case startsLine && strings.HasPrefix(text[at:], "[["):
		return 0
	case startsLine || text[at] == '=':
		return keys + 1
	}
	return keys
}
