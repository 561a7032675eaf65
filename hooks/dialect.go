package hooks

// A Dialect is how one harness speaks of hooks. It is adapter data.
type Dialect struct {
	Payload Payload          `toml:"payload"`
	On      map[Moment]Event `toml:"on"`
	// Script is absent if the harness can't run script hooks.
	Script *ScriptDialect `toml:"script"`

	Attention AttentionDialect `toml:"attention"`
}

// Payload holds a jq expression for each fact in the JSON that a hook is given.
// An empty one means that the harness doesn't tell.
type Payload struct {
	// Tool is the tool's name. With it, only a shell call has a command, and only another call has files.
	Tool string `toml:"tool"`
	// File may give several paths, as a patch does. Relative ones start at Dir.
	File string `toml:"file"`
	Dir  string `toml:"dir"`

	Command string `toml:"command"`
	Output  string `toml:"output"`
	Error   string `toml:"error"`
	Prompt  string `toml:"prompt"`
	// Continuing is true at the end of a turn that a hook has already prolonged.
	Continuing string `toml:"continuing"`
	// Failed lists texts that mark the payload of a failed tool, where one event serves both outcomes. * is any text.
	Failed []string `toml:"failed"`
	// Aside marks in the same way a conversation that the harness holds by itself, whose start and
	// turns aren't the agent's.
	Aside []string `toml:"aside"`
}

// An Event is a harness's name for a moment, with a jq program for each reply
// that it takes. A program gets $text; rewrite and replace also get the payload.
type Event struct {
	Name    string `toml:"event"`
	Inject  string `toml:"inject"`
	Refuse  string `toml:"refuse"`
	Rewrite string `toml:"rewrite"`
	Replace string `toml:"replace"`
	// Stop ends the agent's turn, for a script that asks for it.
	Stop string `toml:"stop"`
	// Combine is for an event of whose handlers the harness heeds only the last. It is a jq program that
	// makes one reply from a list of them.
	Combine string `toml:"combine"`
	// Handler takes the place of the adapter's own, for this event.
	Handler string `toml:"handler"`
}

// reply returns the program that carries an action's text to the agent.
func (e Event) reply(action Action) string {
	return map[Action]string{
		Inject: e.Inject, Check: e.Inject, Script: e.Inject, Refuse: e.Refuse, Rewrite: e.Rewrite, Replace: e.Replace,
	}[action]
}

// holds reports whether h's advice must wait for the after-tool reply. That is
// faithful: on every harness, advice reaches the model only once the tool has run.
func (d Dialect) holds(h Hook) bool {
	advises := h.Action == Inject || h.Action == Script
	return h.On == BeforeTool && advises && d.On[BeforeTool].Inject == "" && d.On[AfterTool].Inject != ""
}

type variable struct{ name, expression string }

// variables lists the single-valued facts that h mentions.
func (d Dialect) variables(h Hook) []variable {
	known := []variable{{commandVariable, d.Payload.Command}}
	if h.Own {
		known = append(known, variable{"OMH_TOOL_OUTPUT", d.Payload.Output},
			variable{"OMH_TOOL_ERROR", d.Payload.Error}, variable{promptVariable, d.Payload.Prompt})
	}
	var mentioned []variable
	for _, v := range known {
		if h.mentions(v.name) {
			mentioned = append(mentioned, v)
		}
	}
	return mentioned
}
