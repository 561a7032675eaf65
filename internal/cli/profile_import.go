package cli

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/catalogue/curate"
	"github.com/git-omh/git-omh/internal/catalogue/importer"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

type importCmd struct {
	Harness string `arg:"" optional:"" predict:"harness" help:"The harness to read. Without it, all of them."`
	Repo    bool   `help:"Translate this repository's native hooks into .omh/hooks, in place of your own configuration."`
	Local   bool   `help:"Select what comes in, in your own untracked settings here. With --repo, git ignores the hooks."`
	Raw     bool   `hidden:"" help:"Has no effect: a hook with no neutral form is always kept for its own harness."`
	DryRun  bool   `help:"Show what would be imported, and change nothing."`
}

type importReport struct {
	DryRun  bool             `json:"dry_run"`
	Entries []importer.Found `json:"entries"`
}

func (c *importCmd) Run(env *Env) (err error) {
	editor, err := env.personalUnless(c.Local)
	if err != nil {
		return err
	}
	options := importer.Options{Home: env.Home, Getenv: os.Getenv, Packages: editor.Settings.Packages}
	personal, _, _ := workspace.Personal(env.Home) // a fault in the settings doesn't stop an import
	options.Mounts = personal.Mounts
	if place, err := env.Place(); err == nil {
		options.Checkout = place.Repo.Root
	}
	if c.Repo {
		if editor, err = env.editor(committedUnless(c.Local)); err != nil {
			return err
		}
		options.Top = editor.Repo.Root
	}
	harnesses := importer.Harnesses()
	if c.Harness != "" {
		harnesses = []string{c.Harness}
	}
	found, err := importer.Read(options, harnesses)
	if err != nil {
		return err
	}
	store := importer.Store{Home: env.Home, Top: options.Top, Held: editor.Profile.Entries, DryRun: c.DryRun,
		RepoFile: func(name string) textfile.File { return curate.RepoFile(env.Home, editor.Repo, name) }}
	if err := store.Put(env.Ctx, found); err != nil {
		return err
	}
	if !c.DryRun {
		if err := c.follow(env, editor, found); err != nil {
			return err
		}
	}
	return env.Report(importReport{c.DryRun, found})
}

// follow selects a repository's new hooks, or says which of the user's new entries this repository leaves out.
func (c *importCmd) follow(env *Env, editor curate.Editor, found []importer.Found) error {
	added := map[compose.Kind][]string{}
	for _, f := range found {
		if f.Outcome != importer.Imported {
			continue
		}
		added[f.Kind] = append(added[f.Kind], f.Name)
		if c.Repo {
			env.Notify(notice.New("native-hook-stays", "%s still holds the native hooks, so %s would run each twice",
				f.From, f.Harness).
				Hinting("take out those that were imported"))
		}
	}
	noteNeedOfGH(env, editor, added)
	if !c.Repo || len(added) == 0 {
		if c.Local {
			return env.selectLocally(added)
		}
		noteUnselected(env, added)
		return nil
	}
	change, err := editor.AdoptHooks(env.Ctx, added[compose.Hooks])
	env.NotifyAll(change.Notices)
	return err
}

func noteNeedOfGH(env *Env, editor curate.Editor, added map[compose.Kind][]string) {
	var needy []string
	for _, kind := range compose.Kinds() {
		for _, name := range added[kind] {
			if catalogue.UsesGH(env.Home, kind, name) {
				needy = append(needy, "the "+kind.Noun()+" "+name)
			}
		}
	}
	if needy != nil && editor.Settings.Forge != settings.ForgeRead {
		env.Notify(notice.New("needs-forge", "a pod has no gh, which these need: %s", notice.Some(needy, 20)).
			Hinting("git omh config set forge read gives the agent one that can only read"))
	}
}

func (r importReport) print(p *printer) {
	if len(r.Entries) == 0 {
		p.line("found nothing to import")
		return
	}
	words := map[importer.Outcome]string{
		importer.Imported: either(r.DryRun, "would import", "imported"),
		importer.Present:  "present",
		importer.Kept:     "kept yours",
		importer.Refused:  "refused",
	}
	var rows [][]string
	var totals []string
	for _, outcome := range []importer.Outcome{importer.Present, importer.Imported, importer.Kept, importer.Refused} {
		alike := slices.DeleteFunc(slices.Clone(r.Entries), func(f importer.Found) bool { return f.Outcome != outcome })
		for _, f := range alike {
			rows = append(rows, []string{
				words[outcome],
				f.Kind.Noun(),
				f.Name,
				f.From + either(f.Note == "", "", ": "+f.Note),
			})
		}
		if len(alike) > 0 {
			totals = append(totals, words[outcome]+": "+strconv.Itoa(len(alike)))
		}
	}
	p.table(nil, rows)
	if left := r.printLeft(p); left > 0 {
		totals = append(totals, "left: "+strconv.Itoa(left))
	}
	p.line("%s", strings.Join(totals, ", "))
}

// printLeft gives one line to all that one harness has left for one reason, and returns how many that is.
func (r importReport) printLeft(p *printer) (count int) {
	var headings []string
	names := map[string][]string{}
	for _, f := range r.Entries {
		if f.Outcome != importer.Left {
			continue
		}
		heading := f.Harness + ": left, since " + f.Note
		if names[heading] == nil {
			headings = append(headings, heading)
		}
		names[heading] = append(names[heading], f.Name)
		count++
	}
	for _, heading := range headings {
		p.line("%s: %s", heading, strings.Join(names[heading], ", "))
	}
	return count
}
