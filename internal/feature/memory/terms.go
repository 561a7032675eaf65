package memory

import (
	"iter"
	"strings"
	"unicode"
)

// terms yields the words of text as the index spells them. An identifier such as
// parseConfig gives itself and its parts, and scripts that are written without
// spaces give a term for each character.
func terms(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(text, separates) {
			start, previous := 0, rune(0)
			for at, r := range word {
				if at > 0 && (unicode.IsLower(previous) && unicode.IsUpper(r) || unspaced(previous) || unspaced(r)) {
					if !yield(stem(word[start:at])) {
						return
					}
					start = at
				}
				previous = r
			}
			if start > 0 && !yield(stem(word[start:])) || !yield(stem(word)) {
				return
			}
		}
	}
}

func separates(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// stem takes off the commonest English endings, so that "cached" finds "caches".
func stem(word string) string {
	word = strings.ToLower(word)
	if strings.HasSuffix(word, "ss") {
		return word
	}
	for _, ending := range [...]string{"ing", "ies", "ied", "ed", "es", "s", "e", "y"} {
		if base, ok := strings.CutSuffix(word, ending); ok && len(base) >= 3 {
			return base
		}
	}
	return word
}
