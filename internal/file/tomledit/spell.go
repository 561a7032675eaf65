package tomledit

import (
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/internal/notice"
)

// lineWidth is where a new array gets a line for each element.
const lineWidth = 80

// ParseKey splits a dotted key as TOML does, so that a quoted part may hold a dot.
func ParseKey(key string) ([]string, error) {
	text := key + " = 0\n"
	if !strings.ContainsAny(key, "\r\n") && validate(text) == nil {
		if entries := scan(text).entries; len(entries) == 1 && entries[0].end == len(text)-1 {
			return entries[0].path, nil
		}
	}
	return nil, notice.Usagef("%q is not a key", key).
		Hinting("join names with dots, and quote one that holds a dot or a space")
}

func spellKey(path []string) string {
	parts := make([]string, len(path))
	for i, part := range path {
		parts[i] = part
		if part == "" || strings.ContainsFunc(part, needsQuotes) {
			parts[i] = spellString(part)
		}
	}
	return strings.Join(parts, ".")
}

func needsQuotes(r rune) bool {
	return r != '-' && r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}

// spellString uses double quotes, as people do; the encoder prefers single ones.
// Bytes that are not UTF-8 pass through, for set to refuse.
func spellString(text string) string {
	out := []byte{'"'}
	for _, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c == '\n':
			out = append(out, `\n`...)
		case c < ' ' || c == 0x7f:
			out = fmt.Appendf(out, `\u%04X`, c)
		default:
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}

func (d *Document) spell(value any) (string, error) {
	switch value := value.(type) {
	case string:
		return spellString(value), nil
	case []string:
		return d.spellStrings(value), nil
	}
	var line strings.Builder
	err := toml.NewEncoder(&line).SetTablesInline(true).Encode(map[string]any{"v": value})
	text, ok := strings.CutPrefix(strings.TrimSpace(line.String()), "v = ")
	if err != nil || !ok {
		return "", notice.Errorf("TOML has no way to write a %T", value).At(d.label, 0)
	}
	return text, nil
}

func (d *Document) spellStrings(texts []string) string {
	elements := make([]string, len(texts))
	for i, text := range texts {
		elements[i] = spellString(text)
	}
	if line := "[" + strings.Join(elements, ", ") + "]"; len(line) <= lineWidth {
		return line
	}
	newline := d.form.newline
	return "[" + newline + "  " + strings.Join(elements, ","+newline+"  ") + "," + newline + "]"
}
