package settings

// tableDefinitions covers the keys inside tables. [use], [omh] and [mcp] have no
// store: their readers need each assignment's place, and take them from Under.
func tableDefinitions() []Definition {
	var table []Definition
	for _, kind := range []string{"rules", "skills", "commands", "subagents", "hooks", "mcp", "plugins"} {
		table = append(table, Definition{
			Key: "use." + kind, Type: List, Class: Free, Example: `["one", "another"]`,
			Doc: "Which " + kind + ` entries are used. Absent or ["*"] is all of them.`,
		})
	}
	table = append(table, environmentDefinitions()...)
	table = append(table, engineDefinitions()...)
	return append(table,
		Definition{
			Key:     "omh.*",
			Type:    Switch,
			Class:   Free,
			Example: "false",
			Doc:     "Turns one of omh's features on or off.",
		},
		Definition{
			Key:     "mcp.*.env.*",
			Type:    Text,
			Example: `"${LINEAR_API_KEY}"`,
			Doc:     "Overrides a variable of a catalogue server.",
		},
		harnessKey("version", Text, `"1.2.3"`, "The harness's version, in place of the pinned one.", checkVersion,
			func(h *Harness, _ Key, v Value) { h.Version = v.Text() }),
		harnessKey("args", List, `["--model", "opus"]`, "Arguments that every launch of the harness gets.", nil,
			func(h *Harness, _ Key, v Value) { h.Args = v.Words }),
		harnessKey("env.*", Text, `"1"`, "A variable in the harness's environment, which the agent can read.", nil,
			func(h *Harness, key Key, v Value) { put(&h.Env, key[3], v.Text()) }),
		Definition{
			Key: "providers.*", Type: Text, Class: PersonalOnly, Example: `"https://llm.example.com"`, check: checkURL,
			Doc:   "A model provider's address, for a company gateway or a local model.",
			store: func(s *Settings, key Key, v Value) { put(&s.Providers, key[1], v.Text()) },
		},
		priceKey("input", func(p *Price, n *float64) { p.Input = n }),
		priceKey("output", func(p *Price, n *float64) { p.Output = n }),
		priceKey("cache_read", func(p *Price, n *float64) { p.CacheRead = n }),
		priceKey("cache_write", func(p *Price, n *float64) { p.CacheWrite = n }),
		sourceKey("url", `"https://example.com/team/skills.git"`, "The git URL of shared catalogue entries.",
			func(s *Source, text string) { s.URL = text }),
		sourceKey("ref", `"v1"`, "The branch or tag that `sync --update` follows.",
			func(s *Source, text string) { s.Ref = text }),
		sourceKey("path", `"skills/review"`, "The part of the source that is taken.",
			func(s *Source, text string) { s.Path = text }),
	)
}

func harnessKey(
	name string, kind Type, example, doc string, check func(string) error, set func(*Harness, Key, Value),
) Definition {
	return Definition{Key: "harness.*." + name, Type: kind, Example: example, Doc: doc, check: check,
		store: func(s *Settings, key Key, v Value) {
			harness := s.Harness[key[1]]
			set(&harness, key, v)
			put(&s.Harness, key[1], harness)
		}}
}

func priceKey(name string, set func(*Price, *float64)) Definition {
	return Definition{Key: "prices.*." + name, Type: Number, Class: PersonalOnly, Example: "3.5", check: checkPrice,
		Doc: "What a million " + name + " tokens of a model cost.",
		store: func(s *Settings, key Key, v Value) {
			price := s.Prices[key[1]]
			set(&price, new(v.Number()))
			put(&s.Prices, key[1], price)
		}}
}

// sourceKey is free because nothing is fetched until the user runs sync and agrees.
func sourceKey(name, example, doc string, set func(*Source, string)) Definition {
	return Definition{Key: "sources.*." + name, Type: Text, Class: Free, Example: example, Doc: doc,
		store: func(s *Settings, key Key, v Value) {
			source := s.Sources[key[1]]
			set(&source, v.Text())
			put(&s.Sources, key[1], source)
		}}
}

func put[V any](table *map[string]V, name string, value V) {
	if *table == nil {
		*table = map[string]V{}
	}
	(*table)[name] = value
}
