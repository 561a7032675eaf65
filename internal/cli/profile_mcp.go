package cli

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/catalogue/curate"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

type configMCPCmd struct {
	Ls  mcpListCmd   `cmd:"" default:"1" aliases:"list" help:"List your servers beside omh's."`
	Add mcpAddCmd    `cmd:"" rest:"" help:"Add a server to your catalogue. Its arguments go after --."`
	Rm  mcpRemoveCmd `cmd:"" aliases:"remove" help:"Remove a server. For one of omh's, turn its feature off."`
}

type mcpAddCmd struct {
	Name    string   `arg:"" help:"What to call the server."`
	Command []string `arg:"" optional:"" sep:"none" help:"The program that starts it, inside the pod."`
	URL     string   `help:"The address of a remote server, in place of a command."`
	SSE     bool     `name:"sse" help:"The remote server speaks the older SSE transport."`
	Env     []string `short:"e" sep:"none" placeholder:"NAME=VALUE" help:"A variable for the command. A bare NAME passes yours on at each launch."`
	Header  []string `short:"H" sep:"none" placeholder:"'NAME: VALUE'" help:"A header for the remote server."`
	Local   bool     `help:"Also select it in your own untracked settings here. For one of omh's, turn it on only here."`
}

func (c *mcpAddCmd) Run(env *Env) error {
	editor, err := env.personalUnless(c.Local)
	if err != nil {
		return err
	}
	argv := slices.Concat(c.Command, env.Rest)
	if feature, isOwn := featureOfServer(c.Name); isOwn && len(argv) == 0 && c.URL == "" {
		return env.reportChange(editor.Switch(env.Ctx, feature, true))
	}
	server, err := c.server(argv)
	if err != nil {
		return err
	}
	change := serversChange(env, "has the server "+c.Name)
	change.Notices = catalogue.ServerNotices(env.Home, server, editor.Settings.Packages)
	change.Changed, err = catalogue.AddServer(env.Ctx, env.Home, server)
	if err == nil && c.Local {
		err = env.selectLocally(map[compose.Kind][]string{compose.MCP: {c.Name}})
	}
	if err == nil {
		noteUnselected(env, map[compose.Kind][]string{compose.MCP: {c.Name}})
	}
	return env.reportChange(change, err)
}

func (c *mcpAddCmd) server(argv []string) (compose.Server, error) {
	const usage = "git omh config mcp add NAME COMMAND -- ARGS, or git omh config mcp add NAME --url URL"
	server := compose.Server{Name: c.Name, URL: c.URL, Env: map[string]string{}, Headers: map[string]string{}}
	if len(argv) > 0 {
		server.Command, server.Args = argv[0], argv[1:]
	}
	if err := server.Check(); err != nil {
		return server, notice.Usagef("%w", err).Hinting(usage)
	}
	if c.URL != "" && c.Env != nil || c.URL == "" && c.Header != nil {
		return server, notice.Usagef("--env goes with a command, and --header with --url").Hinting(usage)
	}
	if c.SSE && c.URL == "" {
		return server, notice.Usagef("--sse goes with --url").Hinting(usage)
	} else if c.SSE {
		server.Type = compose.SSE
	}
	for _, variable := range c.Env {
		name, value, given := strings.Cut(variable, "=")
		if name == "" || strings.ContainsAny(name, " \t${}") {
			return server, notice.Usagef("--env takes NAME=VALUE, or NAME").Hinting("for example: --env LINEAR_API_KEY")
		}
		server.Env[name] = either(given, value, "${"+name+"}")
	}
	for _, header := range c.Header {
		name, value, given := strings.Cut(header, ":")
		if name == "" || !given {
			return server, notice.Usagef("--header takes 'NAME: VALUE'").
				Hinting("for example: --header 'Authorization: Bearer ${TOKEN}'")
		}
		server.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return server, nil
}

// noteUnselected says which new entries this repository's lists leave out.
func noteUnselected(env *Env, added map[compose.Kind][]string) {
	_, profile, _ := env.resolveHere()
	for _, kind := range compose.Kinds() {
		var off []string
		for _, entry := range profile.Entries {
			if entry.Kind == kind && entry.Unlisted() && slices.Contains(added[kind], entry.Name) {
				off = append(off, entry.Name)
			}
		}
		if off != nil {
			env.Notify(notice.New("unselected", "not selected here: %s %s", kind, notice.Some(off, 8)).
				Hinting("%s, or git omh use --all", notice.Command("git", "omh", "use", string(kind), off[0])))
		}
	}
}

type mcpRemoveCmd struct {
	Name  string `arg:"" predict:"entry" help:"The server."`
	Local bool   `help:"Only turn it off in your own untracked settings here."`
}

func (c *mcpRemoveCmd) Run(env *Env) error {
	if feature, isOwn := featureOfServer(c.Name); isOwn && c.Local {
		return featureArgs{feature, true}.turn(env, false)
	} else if c.Local {
		return (&unuseCmd{compose.MCP, []string{c.Name}, true}).Run(env)
	}
	change := serversChange(env, "no longer has the server "+c.Name)
	var err error
	if change.Changed, err = catalogue.RemoveServer(env.Ctx, env.Home, c.Name); err != nil || change.Changed {
		return env.reportChange(change, err)
	}
	if feature, isOwn := featureOfServer(c.Name); isOwn {
		return env.reportChange(env.personalEditor().Switch(env.Ctx, feature, false))
	}
	return notice.Errorf("there is no server named %s", c.Name).At(change.File, 0).
		Hinting("git omh config mcp lists them")
}

func featureOfServer(name string) (string, bool) {
	entry, found := base.FindEntry(name)
	return entry.Feature, found && entry.Kind == string(compose.MCP)
}

func serversChange(env *Env, summary string) curate.Change {
	return curate.Change{
		File:    catalogue.File(env.Home, compose.ServersFile).Name(),
		Layer:   settings.Personal,
		Summary: summary,
	}
}

type mcpListCmd struct{}

type serversReport struct {
	Servers []serverRow `json:"servers"`
}

type serverRow struct {
	compose.Entry
	// Runs is the command or the address, with secrets masked. Of variables and headers, only names are given.
	Runs    string   `json:"runs,omitempty"`
	Env     []string `json:"env,omitempty"`
	Headers []string `json:"headers,omitempty"`
}

func (c *mcpListCmd) Run(env *Env) error {
	_, profile, faults := workspace.Personal(env.Home)
	servers, _ := compose.ReadServers(env.Home) // its fault is among the others
	r := serversReport{[]serverRow{}}
	for _, entry := range profile.Entries {
		server := servers[entry.Name]
		if entry.Kind == compose.MCP {
			words := slices.DeleteFunc(append([]string{server.URL, server.Command}, server.Args...),
				func(word string) bool { return word == "" })
			r.Servers = append(r.Servers, serverRow{entry, strings.Join(settings.MaskWords("", words), " "),
				slices.Sorted(maps.Keys(server.Env)), slices.Sorted(maps.Keys(server.Headers))})
		}
	}
	return errors.Join(env.Report(r), faults)
}

func (r serversReport) print(p *printer) {
	var rows [][]string
	for _, s := range r.Servers {
		rows = append(rows, []string{
			s.Name,
			string(s.State),
			string(s.Tier),
			either(s.Runs == "", s.Reason, s.Runs),
			strings.Join(slices.Concat(s.Env, s.Headers), ", "),
		})
	}
	p.table([]string{"SERVER", "STATE", "FROM", "RUNS", "GIVEN"}, rows)
}
