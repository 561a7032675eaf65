package notice

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Count spells a number with its noun: "1 file", "3 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some lists at most limit names, and counts the rest.
func Some(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

// Command spells words so that pasting them into a shell runs exactly those words.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			quoted[i] = "''" // only a NUL can't be quoted, and no argument holds one
		}
	}
	return strings.Join(quoted, " ")
}

// ShellCode is Command for any sh to run. Command is for people, and spells a newline in a way that only bash reads.
func ShellCode(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Command(word)
		if strings.HasPrefix(quoted[i], "$'") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
