package cli

import (
	"errors"
	"path/filepath"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/catalogue/schema"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

type configCmd struct {
	Show   configShowCmd   `cmd:"" default:"1" help:"Show your catalogue and your personal settings."`
	Set    configSetCmd    `cmd:"" help:"Set a default for every repository."`
	Unset  configUnsetCmd  `cmd:"" help:"Remove a personal setting."`
	Edit   configEditCmd   `cmd:"" help:"Open your settings or a catalogue entry in your editor, making it if it is new."`
	MCP    configMCPCmd    `cmd:"" name:"mcp" help:"List, add and remove MCP servers."`
	Schema configSchemaCmd `cmd:"" help:"Print the JSON Schema of a hook file or of a settings file."`
}

type configSetCmd struct {
	assignmentArgs
	Local bool   `help:"Edit your own untracked settings for this repository, and not your defaults."`
	Layer string `hidden:"" enum:"personal,shared,local" default:"personal" help:"Deprecated: use git omh repo set."`
}

func (c *configSetCmd) Run(env *Env) error {
	set := repoSetCmd{assignmentArgs: c.assignmentArgs, Shared: c.Layer == "shared"}
	if c.Local && !set.Shared {
		return set.Run(env)
	}
	if c.Layer == "personal" {
		return env.reportChange(env.personalEditor().Set(env.Ctx, c.Key, c.Value))
	}
	words := append([]string{c.Key}, settings.MaskWords(c.Key, c.Value)...)
	env.Notify(notice.New("deprecated", "config set --layer is deprecated").
		Hinting("git omh repo set %s%s", notice.Command(words...), either(set.Shared, " --shared", "")))
	return set.Run(env)
}

type configUnsetCmd struct {
	Key   string `arg:"" predict:"setting" help:"A setting, or a table of them."`
	Local bool   `help:"Edit your own untracked settings for this repository, and not your defaults."`
}

func (c *configUnsetCmd) Run(env *Env) error {
	if c.Local {
		return (&repoUnsetCmd{Key: c.Key}).Run(env)
	}
	return env.reportChange(env.personalEditor().Unset(env.Ctx, c.Key))
}

type configEditCmd struct {
	Kind  compose.Kind `arg:"" optional:"" predict:"kind" help:"rules, skills, commands, subagents, hooks, mcp or plugins. Without it, your settings."`
	Name  string       `arg:"" optional:"" predict:"entry" help:"The entry. Without it, the folder."`
	Local bool         `help:"Edit your own untracked settings for this repository, and not your defaults."`
}

type editReport struct {
	File string `json:"file"`
	// Saved is false for a new file that was left as its template.
	Saved bool `json:"saved"`
}

func (c *configEditCmd) Run(env *Env) error {
	if c.Local {
		return c.editLocal(env)
	}
	draft, err := catalogue.NewDraft(env.Ctx, env.Home, c.Kind, c.Name)
	if err != nil {
		return err
	}
	err = env.Edit(filepath.Dir(draft.Path), draft.Path)
	r := editReport{env.Home.Label(draft.Path), !draft.Abandon()}
	if err != nil {
		return err
	}
	// A fault is cheapest to mend now, with the file still in mind.
	resolved, profile, faults := workspace.Personal(env.Home)
	env.NotifyAll(resolved.Notices)
	return errors.Join(env.Report(r), faults, errors.Join(profile.Dormant...))
}

func (c *configEditCmd) editLocal(env *Env) error {
	if c.Kind != "" {
		return notice.Usagef("--local edits settings, and entries are your catalogue's").
			Hinting("git omh config edit --local")
	}
	editor, err := env.editor(settings.Local)
	if err != nil {
		return err
	}
	file, err := editor.LocalFile(env.Ctx)
	if err != nil {
		return err
	}
	if err := env.Edit(editor.Repo.Root, file); err != nil {
		return err
	}
	resolved, _, faults := env.resolveHere()
	env.NotifyAll(resolved.Notices)
	return errors.Join(env.Report(editReport{settings.LocalFile, true}), faults)
}

func (r editReport) print(p *printer) {
	p.line("%s: %s", r.File, either(r.Saved, "edited", "not made, since nothing was written"))
}

type configSchemaCmd struct {
	Of string `arg:"" enum:"hook,settings" help:"hook or settings."`
}

func (c *configSchemaCmd) Run(env *Env) error {
	text, err := schema.Text(c.Of)
	if err == nil {
		_, err = env.Out.Write(text)
	}
	return err
}
