package cli

import (
	"github.com/git-omh/git-omh/compose"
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
	editor, err := env.editor(committedUnless(c.Local))
	switch {
	case err != nil:
		return err
	case !c.All:
		return env.reportChange(editor.Use(env.Ctx, c.Kind, c.Names))
	case c.Kind != "":
		return env.reportChange(editor.UseAll(env.Ctx, []compose.Kind{c.Kind}))
	default:
		return env.reportChange(editor.UseAll(env.Ctx, compose.Kinds()))
	}
}

type unuseCmd struct {
	Kind  compose.Kind `arg:"" predict:"kind" help:"rules, skills, commands, subagents, hooks, mcp or plugins."`
	Names []string     `arg:"" name:"name" predict:"entry" help:"The entries to deselect."`
	Local bool         `help:"Edit your own untracked settings, and not the committed ones."`
}

func (c *unuseCmd) Run(env *Env) error {
	editor, err := env.editor(committedUnless(c.Local))
	if err != nil {
		return err
	}
	return env.reportChange(editor.Unuse(env.Ctx, c.Kind, c.Names))
}
