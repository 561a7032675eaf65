package adapters

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzAnyGlobBecomesAPattern(f *testing.F) {
	f.Add("src/**/*.{ts,tsx}")
	f.Add(`app/[id]/[!a-c]?\*`)
	f.Add("{a,{b}")
	f.Add("é/[é]")
	f.Fuzz(func(t *testing.T, glob string) {
		if !utf8.ValidString(glob) || len(glob) > 500 {
			t.Skip() // a rule's text is UTF-8, and Go's own patterns nest only so deep
		}
		pattern, err := regexp.Compile(globsPattern([]string{glob}))
		if err != nil {
			t.Fatalf("%q: %v", glob, err)
		}
		if !strings.ContainsAny(glob, `*?[{\/`) && !pattern.MatchString("any/"+glob) {
			t.Errorf("%q doesn't match a file of that name", glob)
		}
	})
}
