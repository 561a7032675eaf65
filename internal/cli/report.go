package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/git-omh/git-omh/internal/notice"
)

// schemaVersion goes up only if a field of some report changes its meaning.
const schemaVersion = 1

// A report is a command's result: a struct that is its own JSON form, and that prints itself for people.
type report interface {
	print(p *printer)
}

// Report prints r. Its JSON form also carries the schema's version and the notices so far.
func (e *Env) Report(r report) error {
	e.write("", false)
	if !e.JSON {
		p := &printer{out: bufio.NewWriter(e.Out), file: e.Out}
		r.print(p)
		return p.out.Flush()
	}
	fields, err := json.Marshal(r)
	if err != nil {
		return err
	}
	notices, err := json.Marshal(append([]notice.Notice{}, e.notices...))
	if err != nil {
		return err
	}
	fields = fields[1 : len(fields)-1] // without the braces
	if len(fields) > 0 {
		fields = append(fields, ',')
	}
	var out bytes.Buffer
	whole := fmt.Appendf(nil, `{"schema_version":%d,%s"notices":%s}`+"\n", schemaVersion, fields, notices)
	if err := json.Indent(&out, whole, "", "  "); err != nil {
		return err
	}
	_, err = e.Out.Write(notice.EscapeJSON(out.Bytes()))
	return err
}

// A printer escapes all that it prints, since names and text may be an agent's or a stranger's.
type printer struct {
	out  *bufio.Writer
	file *os.File
}

func (p *printer) line(format string, args ...any) {
	fmt.Fprintln(p.out, notice.EscapeLine(fmt.Sprintf(format, args...)))
}

func (p *printer) heading(text string) { p.styled(bold, text) }

func (p *printer) styled(c colour, text string) {
	fmt.Fprintln(p.out, paint(p.file, c, notice.EscapeLine(text)))
}

// text prints a body of several lines.
func (p *printer) text(body string) { _, _ = io.WriteString(p.out, notice.Escape(body)) }

// table aligns rows under a header, which may be nil.
func (p *printer) table(header []string, rows [][]string) {
	if header != nil {
		rows = append([][]string{header}, rows...)
	}
	for n, text := range align(rows) {
		if n == 0 && header != nil {
			text = paint(p.file, dim, text)
		}
		fmt.Fprintln(p.out, text)
	}
}

// align makes each row an escaped line, in which the cells stand in columns.
func align(rows [][]string) []string {
	widths := map[int]int{}
	for _, row := range rows {
		for i := range row {
			row[i] = notice.EscapeLine(row[i])
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			fmt.Fprintf(&line, "%-*s  ", widths[i], cell)
		}
		lines[n] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

func age(t time.Time) string { return notice.Age(t) }

// either picks the wording for a condition.
func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
