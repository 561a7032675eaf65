package importer

import (
	"fmt"
	"slices"
	"strings"
)

// slug makes a word fit for a file's name: PreCompact is pre-compact, and lint.sh is lint.
func slug(word string) string {
	word, _, _ = strings.Cut(word[strings.LastIndex(word, "/")+1:], ".")
	var spaced strings.Builder
	for _, c := range word {
		switch {
		case 'A' <= c && c <= 'Z':
			spaced.WriteString(" " + strings.ToLower(string(c)))
		case 'a' <= c && c <= 'z' || '0' <= c && c <= '9':
			spaced.WriteRune(c)
		default:
			spaced.WriteByte(' ')
		}
	}
	return fmt.Sprintf("%.32s", strings.Join(strings.Fields(spaced.String()), "-"))
}

// joinNotes makes one note of those that say anything.
func joinNotes(notes ...string) string {
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
}
