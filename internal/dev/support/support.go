// Package support keeps the docs' table of what doctor proves on each harness.
package support

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/doctor"
)

// Page is the file that has the table, from the top of the checkout.
const Page = "docs/harnesses.md"

const begin, end = "<!-- doctor -->\n", "<!-- /doctor -->\n"

// A column is one harness's part of the table.
type column struct {
	// cells leads from a row's name to the harness's word in it.
	cells map[string]string
	notes []string
}

// With returns the page with these results in place of what it says of their harnesses.
func With(page string, results []doctor.Result) string {
	before, rest, _ := strings.Cut(page, begin)
	claimed, after, _ := strings.Cut(rest, end)
	columns := parse(claimed)
	table := doctor.Table(results)
	for i, result := range results {
		fresh := &column{cells: map[string]string{}, notes: doctor.Notes(results[i : i+1])}
		for _, row := range table {
			fresh.cells[row[0]] = row[i+1]
		}
		columns[result.Harness] = fresh
	}

	var text strings.Builder
	names := slices.Sorted(maps.Keys(columns))
	for i, row := range table {
		cells := []string{row[0]}
		for _, name := range names {
			cells = append(cells, columns[name].cells[row[0]])
		}
		fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | "))
		if i == 0 {
			fmt.Fprintf(&text, "%s|\n", strings.Repeat("|---", len(cells)))
		}
	}
	text.WriteString("\n")
	for _, name := range names {
		for _, note := range columns[name].notes {
			fmt.Fprintf(&text, "- %s\n", note)
		}
	}
	return before + begin + text.String() + end + after
}

func parse(table string) map[string]*column {
	columns := map[string]*column{}
	var header []string
	for line := range strings.SplitSeq(table, "\n") {
		if note, isNote := strings.CutPrefix(line, "- "); isNote {
			if name, _, _ := strings.Cut(note, ","); columns[name] != nil {
				columns[name].notes = append(columns[name].notes, note)
			}
		}
		if !strings.HasPrefix(line, "| ") {
			continue
		}
		cells := strings.Split(strings.Trim(line, "| "), " | ")
		if header == nil {
			header = cells
			for _, name := range header[1:] {
				columns[name] = &column{cells: map[string]string{}}
			}
		}
		for i := 1; i < min(len(cells), len(header)); i++ {
			columns[header[i]].cells[cells[0]] = cells[i]
		}
	}
	return columns
}
