package tomledit

import "strings"

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd returns where the line's CRLF or LF begins.
func lineEnd(text string, at int) int { return at + strings.IndexAny(text[at:], "\r\n") }

func nextLine(text string, at int) int { return at + strings.IndexByte(text[at:], '\n') + 1 }

func skipSpaces(text string, at int) int { return len(text) - len(strings.TrimLeft(text[at:], " \t")) }

func skipSpacesBack(text string, at int) int { return len(strings.TrimRight(text[:at], " \t")) }

func indentOf(text string, at int) string {
	start := lineStart(text, at)
	return text[start:skipSpaces(text, start)]
}

func opensLine(text string, at int) bool { return skipSpacesBack(text, at) == lineStart(text, at) }

// closesLine reports whether at most a comment follows at on its line.
func closesLine(text string, at int) bool {
	return strings.IndexByte("#\r\n", text[skipSpaces(text, at)]) >= 0
}
