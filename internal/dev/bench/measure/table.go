package measure

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// Print writes rows as a table.
func Print(w io.Writer, rows []Row) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WORK\tGOT\tBASELINE\tBASE\tRATIO\tTARGET\tVERDICT")
	for _, row := range rows {
		baseline, verdict := "-\t-\t-", "MISSED"
		if row.Base > 0 {
			baseline = fmt.Sprintf("%s\t%.2f %s\t%.2f", row.Baseline, row.Base, row.Unit, row.Got/row.Base)
		}
		if row.Met {
			verdict = "met"
		}
		fmt.Fprintf(table, "%s\t%.2f %s\t%s\t%s\t%s\n", row.Work, row.Got, row.Unit, baseline, row.Target, verdict)
	}
	return table.Flush()
}
