package review

import (
	"fmt"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/cost"
)

// listed is the most items in one list, since a forge caps a pull request's text.
const listed = 50

// Markdown is the record as the body of a pull request. Whatever an agent could
// have written is set as code, so it makes no link, image, mention or heading.
func (r *Summary) Markdown() string {
	var doc document
	doc.section("Task")
	if r.Task == "" {
		doc.paragraph("Not recorded.")
	} else {
		doc.block(r.Task)
	}
	if r.Run != nil {
		doc.paragraph("The run's outcome: **%s**, after %s.", r.Run.Outcome, r.Run.Took())
	}
	r.writeChanges(&doc)
	r.writeChecks(&doc)
	doc.section("Risks")
	list(&doc, r.Risks, "None found among dependencies, CI files, tests and secrets.", func(risk Risk) string {
		if risk.Path == "" {
			return code(risk.What)
		}
		return code(notice.Place(risk.Path, risk.Line)) + " " + risk.What
	})
	r.writeCost(&doc)
	r.writeRefusals(&doc)
	doc.paragraph("Made by %s in the session %s, under rules %s and hooks %s.",
		code(r.Harness+" "+r.HarnessVersion), code(r.Session), code(short(r.RulesHash)), code(short(r.HooksHash)))
	return strings.TrimSuffix(doc.String(), "\n")
}

func short(hash string) string { return fmt.Sprintf("%.12s", hash) }

func (r *Summary) writeChanges(doc *document) {
	doc.section("Changes")
	added, deleted := session.Lines(r.Files)
	doc.paragraph("%s (+%d -%d) since %s, with %s.", notice.Count(len(r.Files), "file"), added, deleted,
		code(short(r.Fork.String())), notice.Count(len(r.Commits), "commit"))
	if r.Uncommitted > 0 {
		doc.paragraph("The changes to %s are not committed yet.", notice.Count(r.Uncommitted, "file"))
	}
	var items []string
	for _, commit := range r.Commits {
		items = append(items, short(commit.ID)+" "+code(commit.Subject))
	}
	for _, file := range r.Files {
		size := fmt.Sprintf("+%d -%d", file.Added, file.Deleted)
		if file.Binary {
			size = "binary"
		}
		items = append(items, code(file.Path)+" "+size)
	}
	list(doc, items, "", func(item string) string { return item })
}

func (r *Summary) writeChecks(doc *document) {
	doc.section("Checks")
	doc.paragraph("The tree %s **%s**.", code(short(r.Tree.String())), r.Verification.State.Explain())
	if r.Verification.Verdict == nil || r.Verification.State == Stale {
		return
	}
	checks := r.Verification.Verdict.Checks
	list(doc, checks, "", func(c Checked) string {
		return fmt.Sprintf("%s %s in %s: %s", code(c.Name), c.State, Span(c.Seconds), code(c.Command))
	})
	for _, c := range checks {
		if c.Output != "" {
			doc.paragraph("The output of %s ends:", code(c.Name))
			doc.block(c.Output)
		}
	}
}

func (r *Summary) writeCost(doc *document) {
	doc.section("Cost")
	list(doc, r.Models, "The gateway metered no reply.", func(m cost.Model) string {
		return fmt.Sprintf("%s: %s input, %s output, %s cache-read and %s cache-write tokens",
			code(m.Title()), m.Usage.Input, m.Usage.Output, m.Usage.CacheRead, m.Usage.CacheWrite)
	})
	if r.Estimate.Amount != nil {
		doc.paragraph("An estimate from the author's own prices: %s.", r.Estimate)
	}
}

func (r *Summary) writeRefusals(doc *document) {
	doc.section("Refused")
	var items []string
	for _, host := range r.RefusedHosts {
		items = append(items, fmt.Sprintf("the host %s, %s", code(host.Host), notice.Count(host.Count, "time")))
	}
	for _, command := range r.RefusedCommands {
		items = append(items, "a command: "+code(command.Reason))
	}
	list(doc, items, "No host and no command.", func(item string) string { return item })
}

type document struct{ strings.Builder }

func (d *document) section(title string) { d.paragraph("## %s", title) }

func (d *document) paragraph(format string, args ...any) { fmt.Fprintf(d, format+"\n\n", args...) }

func (d *document) block(text string) {
	fence := fenceFor(text, "```")
	d.paragraph("%stext\n%s\n%[1]s", fence, notice.Escape(strings.Trim(text, "\n")))
}

func list[T any](d *document, items []T, none string, spell func(T) string) {
	var lines []string
	for _, item := range items[:min(len(items), listed)] {
		lines = append(lines, "- "+spell(item))
	}
	if len(items) > listed {
		lines = append(lines, fmt.Sprintf("- and %d more", len(items)-listed))
	}
	if lines != nil {
		d.paragraph("%s", strings.Join(lines, "\n"))
	} else if none != "" {
		d.paragraph("%s", none)
	}
}

func code(text string) string {
	fence := fenceFor(text, "`")
	text = notice.EscapeLine(text)
	if fence != "`" || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// fenceFor returns a run of backticks that is longer than any in text.
func fenceFor(text, fence string) string {
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}
