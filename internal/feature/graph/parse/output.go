package parse

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
)

// readMatches groups ast-grep's output by file. It prints one file's matches together.
func readMatches(output io.Reader, files int, done func(index int, matches []match) error) error {
	lines := bufio.NewScanner(output)
	lines.Buffer(make([]byte, 1<<16), 16<<20)
	var matches []match
	current := -1
	flush := func() error {
		if current < 0 {
			return nil
		}
		return done(current, matches)
	}
	for lines.Scan() {
		index, m, ok := readMatch(lines.Text())
		if !ok || index >= files {
			return fmt.Errorf("unexpected output from ast-grep: %.80q", lines.Text())
		}
		if index != current {
			if err := flush(); err != nil {
				return err
			}
			current, matches = index, matches[:0]
		}
		matches = append(matches, m)
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return flush()
}

// readMatch reads "::warning file=src/7.go,line=3,endLine=5,title=RULE::MESSAGE".
func readMatch(text string) (index int, m match, ok bool) {
	var numbers [3]int
	for i, label := range [...]string{"file=src/", ",line=", ",endLine="} {
		_, text, _ = strings.Cut(text, label)
		end := strings.IndexAny(text, ".,")
		var err error
		if numbers[i], err = strconv.Atoi(text[:max(end, 0)]); err != nil {
			return 0, m, false
		}
	}
	m.line, m.end = int32(numbers[1]), int32(numbers[2])
	_, text, ok = strings.Cut(text, "::")
	if strings.Contains(text, "%") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "%0A", "\n"), "%0D", "")
	}
	for _, field := range [...]*string{&m.is, &m.name, &m.owner, &m.typ, &m.value} {
		*field, text, _ = strings.Cut(text, lang.Separator)
	}
	return numbers[0], m, ok
}
