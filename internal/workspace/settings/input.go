package settings

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// Typed reads a value as it is typed on a command line: a word for each item of
// a list, or the whole value as TOML spells it.
func (d Definition) Typed(key Key, words []string) (Value, error) {
	value := Value{Type: d.Type, Words: words}
	switch {
	case len(words) != 1 && d.Type != List:
		return Value{}, notice.Usagef("%s takes one value", key).Hinting("put quotes around a value that holds spaces")
	case d.Type == Switch:
		value = typedSwitch(words[0])
	case d.Type == Integer, d.Type == Number:
		value = literal(words[0])
	case d.Type == List && len(words) == 1 && strings.HasPrefix(words[0], "["):
		value = literal(words[0])
	}
	value, err := d.Accept(key, value)
	if err != nil {
		err.Usage = true
		return Value{}, err
	}
	return value, nil
}

func typedSwitch(word string) Value {
	switch strings.ToLower(word) {
	case "true", "on", "yes":
		return Value{Switch, []string{"true"}}
	case "false", "off", "no":
		return Value{Switch, []string{"false"}}
	}
	return Value{}
}

// literal returns a Value with no type unless text is one TOML value.
func literal(text string) Value {
	line := "v = " + text
	if checkSyntax(line, "") != nil || len(line) > textfile.MaxSize {
		return Value{}
	}
	var parser unstable.Parser
	parser.Reset([]byte(line))
	parser.NextExpression()
	value := valueOf(parser.Expression().Value())
	if parser.NextExpression() {
		return Value{}
	}
	return value
}

// Secret reports whether the value looks like a credential, by its shape or by its key.
func (a Assignment) Secret() bool { return !slices.Equal(a.Shown().Words, a.Value.Words) }

// Shown returns the value with a mask in place of each secret.
func (a Assignment) Shown() Value {
	if a.Value.Type != Text && a.Value.Type != List {
		return a.Value
	}
	return Value{a.Value.Type, MaskWords(a.Key[len(a.Key)-1], a.Value.Words)}
}

// MaskWords hides the secrets in a named value, or in a command's arguments, where a flag names the word after it.
func MaskWords(name string, words []string) []string {
	masked := make([]string, len(words))
	for i, word := range words {
		named := name
		if i > 0 && strings.HasPrefix(words[i-1], "--") {
			named = words[i-1][2:]
		}
		masked[i] = redact.Text(word)
		if masked[i] == word && redact.LooksSecret(named, word) {
			masked[i] = redact.Mask
		}
	}
	return masked
}
