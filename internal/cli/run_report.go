package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session/cost"
	"github.com/git-omh/git-omh/internal/session/headless"
	"github.com/git-omh/git-omh/internal/session/review"
)

type runReport struct {
	OK bool `json:"ok"`
	// Pending counts the runs that are running or queued.
	Pending int               `json:"pending"`
	Runs    []headless.Result `json:"runs"`
}

func (c *runCmd) progress(env *Env) func(headless.Event) {
	var mutex sync.Mutex
	tokens := map[string]string{}
	return func(e headless.Event) {
		mutex.Lock()
		defer mutex.Unlock()
		if c.Events {
			line, _ := json.Marshal(struct { // an event is plain data
				SchemaVersion int `json:"schema_version"`
				headless.Event
			}{schemaVersion, e})
			// A reader that has gone is no reason to stop the work.
			_, _ = env.Out.Write(append(notice.EscapeJSON(line), '\n'))
		}
		who := strings.TrimSpace(e.Session + " " + e.Harness)
		switch e.Type {
		case headless.Started:
			env.watch()
			env.Progress(who + ": started")
		case headless.Used:
			tokens[who] = fmt.Sprintf("%s: %s tokens", who, cost.Tokens(*e.Usage))
			env.Detail(strings.Join(slices.Sorted(maps.Values(tokens)), "   "))
		case headless.Refused:
			env.Notify(
				notice.New("host-refused", "%s: was refused %s", who, e.Host).
					Hinting("%s", notice.Command("git", "omh", "net", "allow", e.Host)),
			)
		case headless.Checking:
			env.Progress(who + ": checking " + e.Check)
		case headless.Finished:
			delete(tokens, who)
			announce(env, who, *e.Result)
		}
	}
}

func announce(env *Env, who string, result headless.Result) {
	if result.Error != "" {
		env.Notify(notice.New("run-failed", "%s: %s", who, result.Outcome).Showing(result.Error))
	} else {
		env.Progress(fmt.Sprintf("%s: %s", who, result.Outcome))
	}
	if result.Record != nil {
		noteFailedChecks(env, result.Record.Session, result.Record.Verification)
	}
}

func (r runReport) print(p *printer) {
	header := []string{"SESSION", "HARNESS", "OUTCOME", "VERIFY", "TIME", "TOKENS", "CHANGED", "REFUSALS"}
	listed := slices.ContainsFunc(r.Runs, func(result headless.Result) bool { return result.Task > 0 })
	priced := slices.ContainsFunc(r.Runs, func(result headless.Result) bool {
		return result.Record != nil && result.Record.Estimate.Amount != nil
	})
	if priced {
		header = append(header, "COST")
	}
	if listed {
		header = append(header, "TASK")
	}
	var rows [][]string
	for _, result := range r.Runs {
		row := []string{cmp.Or(result.Session, "-"), result.Harness, string(result.Outcome), "-", "-", "-", "-", "-"}
		estimate := "-"
		if of := result.Record; of != nil {
			verified := either(of.Verification.Verdict == nil, "not run", string(of.Verification.State))
			row = append(row[:3],
				verified, result.Took(), cost.Tokens(of.Usage).String(), diffSize(of.Files), fmt.Sprint(of.Refusals()))
			estimate = of.Estimate.String()
		}
		if priced {
			row = append(row, estimate)
		}
		if result.Task > 0 {
			row = append(row, fmt.Sprintf("%d: %s", result.Task, result.Summary))
		}
		rows = append(rows, row)
	}
	// One agent's last words are its answer. Those of several would bury the table, and are in the JSON.
	if len(r.Runs) == 1 && r.Runs[0].Outcome == review.Succeeded {
		p.quote(r.Runs[0].Answer)
	}
	p.table(header, rows)
}

// quote prints an agent's words, if there are any, apart from omh's own.
func (p *printer) quote(answer string) {
	if answer = strings.TrimSpace(answer); answer != "" {
		p.text("│ " + strings.ReplaceAll(answer, "\n", "\n│ ") + "\n\n")
	}
}
