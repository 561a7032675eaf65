package board

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

const keyHelp = "↵ attach  n new  s send  d diff  v verify  m merge  a allow  x remove  q quit"

func (b *board) press(key string) tea.Cmd {
	switch key {
	case "q", "ctrl+c":
		return tea.Quit
	case "ctrl+z":
		return tea.Suspend
	case "n":
		b.askForTask()
		return nil
	}
	e := b.current()
	if e == nil {
		return nil
	}
	steps := map[string]int{
		"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -b.listHeight(), "pgdown": b.listHeight(),
		"home": -len(b.entries), "g": -len(b.entries), "end": len(b.entries), "G": len(b.entries),
	}
	if step, moves := steps[key]; moves {
		b.moveTo(b.position() + step)
		return b.shoot()
	}
	switch key {
	case "tab":
		b.showsScreen = !b.showsScreen
		return b.shoot()
	case "enter":
		return b.attach(e)
	case "d":
		return b.inForeground(command{of: e, args: []string{"s", "diff", e.Name}, lingers: true})
	case "v":
		return b.inBackground(command{of: e, args: []string{"s", "verify", e.Name}}, "verifying")
	case "s":
		b.askForMessage(e, "")
	case "m":
		b.askToMerge(e)
	case "a":
		b.askForHost(e)
	case "x":
		b.askToRemove(e)
	}
	return nil
}

func (e *entry) hasAgent() bool { return e.State != session.Stopped && e.State != session.Idle }

func (b *board) attach(e *entry) tea.Cmd {
	if e.hasAgent() {
		return b.inForeground(command{of: e, args: []string{"s", "attach", e.Name}})
	}
	return b.inForeground(command{of: e, args: []string{cmp.Or(e.Harness, b.Harnesses[0]), "--session", e.Name}})
}

func (b *board) askForTask() {
	checkout, harness := b.Checkout, 0
	if e := b.current(); e != nil {
		checkout, harness = cmp.Or(checkout, e.Checkout), max(slices.Index(b.Harnesses, e.Harness), 0)
	}
	if checkout == "" {
		b.outcome = &outcome{failed: true, text: "to start a first session, open the board in a checkout"}
		return
	}
	d := &dialog{field: &field{}, help: "↵ start, and Ctrl-] comes back  tab another harness  esc cancel"}
	d.cycle = func() {
		d.label = fmt.Sprintf("Task for %s in %s:", b.Harnesses[harness], filepath.Base(checkout))
		chosen := b.Harnesses[harness]
		d.submit = func(task string) tea.Cmd {
			b.started = &start{checkout: checkout, began: time.Now()}
			// With a space before it, no task is taken for a flag.
			return b.inForeground(command{dir: checkout, args: []string{chosen, "--new", " " + task}})
		}
		harness = (harness + 1) % len(b.Harnesses)
	}
	d.cycle()
	b.dialog = d
}

func (b *board) askForMessage(e *entry, draft string) {
	b.dialog = &dialog{label: "To " + e.Name + ":", field: &field{}, help: "↵ send  esc cancel"}
	b.dialog.field.insert(draft)
	b.dialog.submit = func(text string) tea.Cmd {
		if strings.TrimSpace(text) == "" {
			return nil
		}
		send := command{of: e, args: []string{"s", "send", e.Name, "--", text}}
		send.onFailure = func(string) { b.askForMessage(e, text) }
		if !e.hasAgent() {
			return b.inForeground(send) // a launch may have something to disclose first
		}
		return b.inBackground(send, "sending")
	}
}

func (b *board) askToMerge(e *entry) {
	merge := func(flags ...string) func() tea.Cmd {
		return func() tea.Cmd {
			// It has the terminal, since signing may ask for a passphrase.
			return b.inForeground(command{of: e, args: append([]string{"s", "merge", e.Name}, flags...), quiet: true})
		}
	}
	base := cmp.Or(e.BaseBranch, "HEAD")
	b.dialog = &dialog{
		label:   fmt.Sprintf("Merge %s into %s? It %s.", e.Name, base, e.verification.State.Explain()),
		help:    "y merge  s squash  any other key cancels",
		choices: map[string]func() tea.Cmd{"y": merge(), "s": merge("--squash")},
	}
}

func (b *board) askForHost(e *entry) {
	d := &dialog{label: "Allow in " + filepath.Base(e.Checkout) + ":", field: &field{}}
	d.help = "↵ allow, for every session of the repository  tab next refused host  esc cancel"
	next := 0
	d.cycle = func() {
		if len(e.refused) > 0 {
			*d.field = field{}
			d.field.insert(e.refused[next%len(e.refused)].Host)
			next++
		}
	}
	d.cycle()
	d.submit = func(host string) tea.Cmd {
		host = strings.TrimSpace(host)
		if host == "" {
			return nil
		}
		return b.inBackground(command{of: e, args: []string{"net", "allow", "--", host}}, "allowing")
	}
	b.dialog = d
}

func (b *board) askToRemove(e *entry) {
	confirm := func(label string, remove command) {
		yes := func() tea.Cmd { return b.inBackground(remove, "removing") }
		b.dialog = &dialog{label: label, help: "y remove  any other key cancels"}
		b.dialog.choices = map[string]func() tea.Cmd{"y": yes}
	}
	remove := command{of: e, args: []string{"s", "rm", e.Name}}
	remove.onFailure = func(said string) {
		if strings.Contains(said, "--force") {
			restore := notice.Command("git", "omh", "s", "restore", e.Name)
			confirm("Remove it anyway? "+restore+" undoes that.", command{of: e, args: append(remove.args, "--force")})
		}
	}
	confirm("Remove "+e.Name+"?", remove)
}
