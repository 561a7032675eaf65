package notice

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Escape makes text safe to print: characters that drive a terminal, reorder
// text or take no room are spelt as [U+XXXX]. Newlines and tabs stay.
func Escape(text string) string {
	return escape(text, func(r rune) bool { return r != '\n' && r != '\t' && Hidden(r) })
}

// EscapeLine is Escape for a name or a table cell, which must stay on one line.
func EscapeLine(text string) string { return escape(text, Hidden) }

// Hidden reports whether a reader of a terminal would not see r for what it is.
func Hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Other_Default_Ignorable_Code_Point)
}

func escape(text string, hidden func(rune) bool) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, hidden) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if hidden(r) {
			fmt.Fprintf(&out, "[U+%04X]", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// EscapeJSON spells the hidden characters in JSON text as \uXXXX, which a program reads as the same value.
func EscapeJSON(text []byte) []byte {
	var out bytes.Buffer
	for _, r := range string(text) {
		if r < ' ' || !Hidden(r) { // those below a space are the layout, or escaped already
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.Bytes()
}
