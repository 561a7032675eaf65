package answer

import (
	"fmt"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/notice"
)

// Snippet returns a symbol's lines of content, with the comment and attributes above them.
func Snippet(symbol *link.Symbol, content []byte) string {
	lines := strings.Split(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n")
	last := min(int(symbol.End), len(lines))
	first := min(int(symbol.Line), last)
	for first > 1 && int(symbol.Line)-first < 40 && annotates(lines[first-2]) {
		first--
	}

	var out strings.Builder
	fmt.Fprintf(&out, "%s %.1500s\n", symbol.Kind, notice.EscapeLine(describe(symbol)))
	for number := first; number <= last; number++ {
		line := fmt.Sprintf("%d\t%s\n", number, notice.Escape(lines[number-1]))
		if out.Len()+len(line) > MaxSnippetSize-noteRoom {
			fmt.Fprintf(&out, "[cut: read lines %d-%d of the file for the rest]\n", number, last)
			break
		}
		out.WriteString(line)
	}
	return out.String()
}

func annotates(line string) bool {
	line = strings.TrimSpace(line)
	for _, opening := range []string{"//", "/*", "* ", "*/", "# ", "#[", "@", "template"} {
		if strings.HasPrefix(line+" ", opening) {
			return true
		}
	}
	return false
}
