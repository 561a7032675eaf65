package cli

type linkCmd struct {
	Engine string `arg:""`
	Socket string `arg:""`
}

func (c linkCmd) Run(env *Env) error { return env.Engines.ServeLink(env.Ctx, c.Engine, c.Socket) }
