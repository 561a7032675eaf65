package cli

import (
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue/curate"
	"github.com/git-omh/git-omh/internal/notice"
)

type useCmd struct {
	Kind  compose.Kind `arg:"" optional:"" predict:"kind" help:"rules, skills, commands, subagents, hooks, mcp or plugins."`
	Names []string     `arg:"" optional:"" name:"name" predict:"entry" help:"The entries to select."`
	All   bool         `help:"Select every entry there is, or every one of KIND."`
	Local bool         `help:"Edit your own untracked settings, and not the committed ones."`
}

func (c *useCmd) Run(env *Env) error {
	if c.All == (len(c.Names) > 0) {
		return notice.Usagef("name the entries to use, or pass --all").
			Hinting("git omh use skills NAME; git omh repo lists the names")
	}
	return env.changeSelection(c.Local, func(editor curate.Editor) (curate.Change, error) {
		switch {
		case !c.All:
			return editor.Use(env.Ctx, c.Kind, c.Names)
		case c.Kind != "":
			return editor.UseAll(env.Ctx, []compose.Kind{c.Kind})
		default:
			return editor.UseAll(env.Ctx, compose.Kinds())
		}
	})
}

type unuseCmd struct {
	Kind  compose.Kind `arg:"" predict:"kind" help:"rules, skills, commands, subagents, hooks, mcp or plugins."`
	Names []string     `arg:"" name:"name" predict:"entry" help:"The entries to deselect."`
	Local bool         `help:"Edit your own untracked settings, and not the committed ones."`
}

func (c *unuseCmd) Run(env *Env) error {
	return env.changeSelection(c.Local, func(editor curate.Editor) (curate.Change, error) {
		return editor.Unuse(env.Ctx, c.Kind, c.Names)
	})
}

func (e *Env) changeSelection(local bool, edit func(curate.Editor) (curate.Change, error)) error {
	w, err := e.Workspace()
	if w == nil { // faults in the files don't stop it, since the edit may be their cure
		return err
	}
	change, err := edit(w.Editor(committedUnless(local)))
	if err == nil && change.Changed {
		e.recordChoice(w)
		var shown []notice.Notice
		shown, err = w.RecordOwnHooks(e.Ctx, nil)
		e.NotifyAll(shown)
	}
	return e.reportChange(change, err)
}
