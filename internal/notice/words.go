package notice

import (
	"fmt"
	"strings"
	"time"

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

// Line makes text one escaped line of at most limit characters.
func Line(text string, limit int) string {
	line := []rune(EscapeLine(strings.Join(strings.Fields(text), " ")))
	if len(line) > limit {
		return string(line[:limit-1]) + "…"
	}
	return string(line)
}

// Age spells how long ago t was, in its largest unit.
func Age(t time.Time) string {
	switch d := time.Since(t); {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(int(d.Seconds()), 0))
	case d < time.Hour:
		return fmt.Sprintf("%dm", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", int(d.Hours()))
	default:
		return fmt.Sprintf("%dd", int(d.Hours()/24))
	}
}
