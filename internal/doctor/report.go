// Package doctor checks the machine, and proves what each harness can be given:
// it runs the real program in a real pod against the scripted model, with a
// canary in each capability. Nothing counts until the model has seen it.
package doctor

import (
	"fmt"
	"slices"
)

// A Status is what became of one canary.
type Status string

// The statuses. Dropped is what the adapter says that it can't do, and Failed what it claims and doesn't.
const (
	Proved   Status = "proved"
	Dropped  Status = "dropped"
	Failed   Status = "failed"
	NotTried Status = "not tried"
	// Unproved is an editor whose files are in order. Doctor can't run one.
	Unproved Status = "unproved"
)

// A Row is the verdict on one capability, or on one server.
type Row struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail,omitempty"`
}

// A Tier is how much of a profile holds on a harness.
type Tier string

// The tiers, strongest first.
const (
	Enforces  Tier = "enforces"
	Advises   Tier = "advises"
	RulesOnly Tier = "rules only"
	NoTier    Tier = "none"
)

// A Result is what was proved of one version of a harness, under one adapter.
type Result struct {
	Harness string `json:"harness"`
	Version string `json:"harness_version"`
	Adapter string `json:"adapter_digest"`
	Tier    Tier   `json:"tier"`
	Rows    []Row  `json:"capabilities"`
}

// Failures names the rows that failed.
func Failures(rows []Row) (names []string) {
	for _, row := range rows {
		if row.Status == Failed {
			names = append(names, row.Name)
		}
	}
	return names
}

func tierOf(rows []Row) Tier {
	proved := func(names ...string) bool {
		return slices.ContainsFunc(rows,
			func(row Row) bool { return row.Status == Proved && slices.Contains(names, row.Name) })
	}
	switch {
	case proved(refusal):
		return Enforces
	case proved(startAdvice, beforeAdvice, afterAdvice, endAdvice):
		return Advises
	case proved(rules):
		return RulesOnly
	}
	return NoTier
}

// Table lays results out with a column for each harness. Its first row is the header.
func Table(results []Result) [][]string {
	table := [][]string{{"CAPABILITY"}, {"version"}}
	for _, row := range results[0].Rows {
		table = append(table, []string{row.Name})
	}
	table = append(table, []string{"tier"})
	for _, result := range results {
		column := []string{result.Harness, result.Version}
		for _, row := range result.Rows {
			column = append(column, string(row.Status))
		}
		for i, cell := range append(column, string(result.Tier)) {
			table[i] = append(table[i], cell)
		}
	}
	return table
}

// Notes gives the reason for each cell of Table that is not proved.
func Notes(results []Result) (notes []string) {
	for _, result := range results {
		for _, row := range result.Rows {
			if row.Status != Proved && row.Detail != launchFailed {
				notes = append(notes, fmt.Sprintf("%s, %s (%s): %s", result.Harness, row.Name, row.Status, row.Detail))
			}
		}
	}
	return notes
}
