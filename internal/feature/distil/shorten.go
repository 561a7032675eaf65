package distil

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// shortOutput is the size below which a note would cost about what it saves.
const shortOutput = 2000

var (
	colour     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*[mK]`) })
	structured = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\A\s*(\{\s*"|\[\s*[{"]|TAP version)|(?m)^(diff --git |@@ -\d)`)
	})
	// warning spares a line that a filter would drop.
	warning = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(warn|warning|deprecated)[: ]`) })
)

// shorten returns the lines of output that stay, and a count of the others by
// kind. It reports false if the output is better left as it is.
func shorten(output string, kinds []noise) (kept, dropped string, ok bool) {
	if len(kinds) == 0 || len(output) < shortOutput || structured().MatchString(output) {
		return "", "", false
	}
	patterns := make([]*regexp.Regexp, len(kinds))
	for i, kind := range kinds {
		patterns[i] = regexp.MustCompile(kind.Match)
	}
	var text strings.Builder
	counts := map[string]int{}
	var heading, headingKind string
	for line := range strings.Lines(output) {
		plain := strings.TrimRight(line, "\r\n")
		if strings.Contains(plain, "\x1b") {
			plain = colour().ReplaceAllString(plain, "")
		}
		i := slices.IndexFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(plain) })
		if i < 0 || warning().MatchString(plain) {
			if heading != "" {
				counts[headingKind]--
			}
			text.WriteString(heading + line)
			heading = ""
			continue
		}
		counts[kinds[i].What]++
		heading = ""
		if kinds[i].Heading {
			heading, headingKind = line, kinds[i].What
		}
	}
	var summary []string
	for _, kind := range kinds {
		if counts[kind.What] > 0 {
			summary = append(summary, fmt.Sprintf("%s (%d)", kind.What, counts[kind.What]))
		}
		delete(counts, kind.What) // two commands can share a kind
	}
	return text.String(), strings.Join(summary, ", "), text.Len() <= len(output)*3/4
}

// distil returns what the model should read in place of output, or "" to leave it.
func distil(home, output string, kinds []noise) string {
	kept, dropped, ok := shorten(output, kinds)
	if !ok {
		return ""
	}
	path, err := keep(home, output)
	if err != nil {
		return "" // nothing is dropped unless it can be had back
	}
	if kept != "" && !strings.HasSuffix(kept, "\n") {
		kept += "\n"
	}
	short := fmt.Sprintf("%s[omh left out %s. For all of it: cat %s]\n", kept, dropped, path)
	_ = record(home, len(output), len(short)) // the saving is real whether or not it is counted
	return short
}
