package cli

import (
	"reflect"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/pod/copied"
	"github.com/git-omh/git-omh/internal/session/watcher"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

type globalFlags struct {
	JSON    bool             `help:"Print the report as JSON."`
	Yes     bool             `short:"y" help:"Agree to whatever the command asks."`
	Version kong.VersionFlag `help:"Print omh's version."`
}

// A command is one of the words that can follow git omh.
type command struct {
	group, name string
	// grammar is the struct that kong fills and runs.
	grammar    any
	help, tags string
}

// ownCommands lists them in the order of the help.
func ownCommands() []command {
	return []command{
		{"Sessions", "status", &statusCmd{}, "Show this worktree's session, rules, disclosures and notices.", ""},
		{"Sessions", "s", &sessionCmd{}, "Work with sessions: s ls, s review, s send, s merge and more.", `aliases:"session"`},
		{"Sessions", "board", &boardCmd{}, "Watch and steer all your sessions on one screen.", ""},
		{"Sessions", "run", &runCmd{}, "Give tasks to harnesses, each headless in a new session. Arguments after -- go to them.", `rest:""`},
		{"Sessions", "workflow", &workflowCmd{}, "List your workflows, or run one: prompts and checks, in one session.", ""},
		{"Sessions", "net", &netCmd{}, "List the hosts that were allowed and refused, or allow one.", ""},

		{"Profile", "init", &initCmd{}, "Write this repository's settings, and hooks for its stack.", ""},
		{"Profile", "use", &useCmd{}, "Select catalogue entries for this repository.", ""},
		{"Profile", "unuse", &unuseCmd{}, "Deselect entries.", ""},
		{"Profile", "repo", &repoCmd{}, "Show or change what is on in this repository.", ""},
		{"Profile", "config", &configCmd{}, "Show or change your personal settings and catalogue.", ""},
		{"Profile", "why", &whyCmd{}, "Explain a feature, an entry or a setting, and why it is on or off here.", ""},
		{"Profile", "rules", &rulesCmd{}, "Print the composed rules, each under its marker.", ""},
		{"Profile", "cost", &costCmd{}, "Add up what the profile puts into the model's context.", ""},
		{"Profile", "check", &checkCmd{}, "Validate hooks and settings, and report every fault.", ""},
		{"Profile", "trust", &trustCmd{}, "Show, then accept, what this repository hands its agents.", ""},

		{"Sharing", "import", &importCmd{}, "Bring in what you have set up for your harnesses.", ""},
		{"Sharing", "eject", &ejectCmd{}, "Write this profile as a harness's own files, to use with no omh.", ""},
		{"Sharing", "add", &addCmd{}, "Bring skills, rules, commands and subagents from a git URL, and pin them for your team.", ""},
		{"Sharing", "sync", &syncCmd{}, "Install what this repository pins into your catalogue.", ""},

		{"Context", "graph", &graphCmd{}, "Explore the code graph in a browser, or query it.", ""},
		{"Context", "memory", &memoryCmd{}, "Read, prune and share the notes that agents have left.", ""},
		{"Context", "mcp", &serveCmd{}, "Serve an editor the graph, the notes and a session's pod.", ""},
		{"Context", "global", &globalCmd{}, "Give this machine's rules to harnesses that run outside pods.", ""},

		{"Setup", "doctor", &doctorCmd{}, "Check this machine, and prove what each harness is given, with no key and no cost.", ""},
		{"Setup", "auth", &authCmd{}, "Log in to a subscription once, for every session.", ""},
		{"Setup", "completion", &completionCmd{}, "Print the completion script for a shell.", ""},

		{"", watcher.Command, &watcherCmd{}, "", `hidden:""`},
		{"", copied.LinkCommand, &linkCmd{}, "", `hidden:""`},
		{"", "complete", &completeCmd{}, "", `hidden:"" rest:""`},
	}
}

// allCommands puts the harnesses first. One can't take the name of another command.
func allCommands(h home.Home) []command {
	var launches []command
	for _, name := range slices.DeleteFunc(adapters.Names(h), isCommand) {
		launches = append(launches, launchCommand(name))
	}
	return append(launches, ownCommands()...)
}

func launchCommand(harness string) command {
	return command{launchGroup, harness, &launchCmd{harness: harness}, "Launch " + harness + ". " + launchHelp, `rest:""`}
}

// only returns the command with that name, or all if there is none. Reading the adapters,
// and describing every command to kong, would take longer than a commit check's own work.
func only(name string, h home.Home) []command {
	own := ownCommands()
	if at := slices.IndexFunc(own, func(c command) bool { return c.name == name }); at >= 0 && name != "complete" {
		return own[at : at+1]
	}
	if !isCommand(name) && adapters.IsHarness(h, name) {
		return []command{launchCommand(name)}
	}
	return allCommands(h)
}

func newParser(flags *globalFlags, commands []command) (*kong.Kong, error) {
	options := []kong.Option{
		kong.Name("git omh"),
		kong.Description("Run a coding agent with your own setup, on its own branch, in a rootless pod."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: 110}),
		kong.Help(printHelp),
		kong.TypeMapper(reflect.TypeFor[time.Duration](), kong.MapperFunc(decodeDuration)),
		kong.Vars{"version": "git omh " + version()},
	}
	for _, c := range commands {
		options = append(options, kong.DynamicCommand(c.name, c.help, c.group, c.grammar, c.tags))
	}
	return kong.New(flags, options...)
}

// Model describes the command line, with the built-in harnesses, for the manual.
func Model() (*kong.Application, error) {
	parser, err := newParser(&globalFlags{}, allCommands(home.Home{Dir: "/nonexistent"}))
	if err != nil {
		return nil, err
	}
	return parser.Model, nil
}
