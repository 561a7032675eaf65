package cli

type repoCmd struct {
	Show    repoShowCmd    `cmd:"" default:"1" help:"Show every entry, feature and setting, and the file that decided it."`
	Enable  repoEnableCmd  `cmd:"" help:"Turn one of omh's features on."`
	Disable repoDisableCmd `cmd:"" help:"Turn one of omh's features off."`
	Set     repoSetCmd     `cmd:"" help:"Set a setting for yourself here, or with --shared for everyone."`
	Unset   repoUnsetCmd   `cmd:"" help:"Remove a setting."`
}

type featureArgs struct {
	Feature string `arg:"" predict:"feature" help:"A feature that git omh repo lists."`
	Local   bool   `help:"Edit your own untracked settings, and not the committed ones."`
}

type (
	repoEnableCmd  struct{ featureArgs }
	repoDisableCmd struct{ featureArgs }
)

func (c *repoEnableCmd) Run(env *Env) error  { return c.turn(env, true) }
func (c *repoDisableCmd) Run(env *Env) error { return c.turn(env, false) }

func (c featureArgs) turn(env *Env, on bool) error {
	editor, err := env.editor(committedUnless(c.Local))
	if err != nil {
		return err
	}
	return env.reportChange(editor.Switch(env.Ctx, c.Feature, on))
}

type assignmentArgs struct {
	Key   string   `arg:"" predict:"setting" help:"The setting, with dots between the names of its tables."`
	Value []string `arg:"" sep:"none" help:"Its value. A list takes a word for each item, or '[]'."`
}

type repoSetCmd struct {
	assignmentArgs
	Shared bool `xor:"layer" help:"Write the committed settings, and not your own untracked ones."`
	Local  bool `xor:"layer" help:"Edit your own untracked settings, which is the default."`
}

func (c *repoSetCmd) Run(env *Env) error {
	editor, err := env.editor(committedUnless(!c.Shared))
	if err != nil {
		return err
	}
	change, err := editor.Set(env.Ctx, c.Key, c.Value)
	if err == nil && c.Shared {
		// omh can't tell who wrote a committed file, so the new value may have to wait for trust.
		after, _, _ := env.resolveHere()
		env.NotifyAll(after.Notices)
	}
	return env.reportChange(change, err)
}

type repoUnsetCmd struct {
	Key    string `arg:"" predict:"setting" help:"A setting, or a table of them."`
	Shared bool   `xor:"layer" help:"Edit the committed settings, and not your own untracked ones."`
	Local  bool   `xor:"layer" help:"Edit your own untracked settings, which is the default."`
}

func (c *repoUnsetCmd) Run(env *Env) error {
	editor, err := env.editor(committedUnless(!c.Shared))
	if err != nil {
		return err
	}
	return env.reportChange(editor.Unset(env.Ctx, c.Key))
}
