// Package adapters turns a Profile into a Plan for one harness. What differs
// between harnesses is data, one TOML file each. It knows no container.
package adapters

import (
	"os"
	"path/filepath"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// An Adapter is one harness's file. A path that starts with ~/ is in the harness's home.
type Adapter struct {
	Name string `toml:"-"`
	// File is the user's file that defines the adapter, or empty for a built-in one.
	File string `toml:"-"`
	// Digest changes whenever the adapter's text does.
	Digest string `toml:"-"`
	arch   string

	Version int `toml:"version"`
	// Extends names the built-in adapter that a user's file is laid over.
	Extends string `toml:"extends"`
	Title   string `toml:"title"`
	// RunsFromRepo lists the files, folders and globs through which the harness runs a repository's code by itself.
	RunsFromRepo []string `toml:"runs_from_repo"`
	// ReadsFromRepo lists the places of rules, skills and settings in a repository that it reads by itself.
	ReadsFromRepo []string `toml:"reads_from_repo"`
	// ReadOnly lists folders that are mounted whole, in place of each staged path below them.
	ReadOnly []string `toml:"read_only"`

	Install   Install                 `toml:"install"`
	Launch    Invocation              `toml:"launch"`
	Providers []Provider              `toml:"provider"`
	Tools     map[hooks.Tool][]string `toml:"tools"`
	Files     []FixedFile             `toml:"file"`

	// A binding that is absent drops its kind.
	Rules     *RulesBinding     `toml:"rules"`
	Skills    *SkillsBinding    `toml:"skills"`
	Commands  *CommandsBinding  `toml:"commands"`
	Subagents *SubagentsBinding `toml:"subagents"`
	MCP       *ServersBinding   `toml:"mcp"`
	Hooks     *HooksBinding     `toml:"hooks"`
	// Without Plugins, the harness gets their parts.
	Plugins *PluginsBinding `toml:"plugins"`

	Settings     []SettingsFile `toml:"settings"`
	Conversation Conversation   `toml:"conversation"`

	// Differences are all that it has in a pod and lacks on its own, or the reverse.
	Differences []Difference `toml:"difference"`

	Login  *Login  `toml:"login"`
	Doctor Doctor  `toml:"doctor"`
	Global *Global `toml:"global"`
	Editor *Editor `toml:"editor"`
}

// Launchable reports whether omh can start the harness, or knows only its load point.
func (a *Adapter) Launchable() bool { return len(a.Launch.Command) > 0 }

// Login is how a subscription is used in place of a key.
type Login struct {
	// Args make the harness log in with no browser callback, and Hint tells the user what to expect.
	Args []string `toml:"args"`
	Hint string   `toml:"hint"`
	// Hosts are the HOST:PORT that the harness must reach to log in, and to stay logged in.
	Hosts []string `toml:"hosts"`
	// Token names the provider's key that the login yields. The gateway holds it.
	Token string `toml:"token"`
	// Path is the file in which the harness keeps a login that it refreshes by itself. It has to be in the pod.
	Path string `toml:"path"`
	// Mount makes Path a mounted file, for a harness that would replace a link there. Otherwise it is a link.
	Mount bool `toml:"mount"`
	// For names the provider whose key the login stands in for. Without it, that is any.
	For string `toml:"for"`
	// Provider is reached with the login's own credentials.
	Provider *Provider `toml:"provider"`
}

// Doctor is how a scripted model drives the harness.
type Doctor struct {
	// Args come before every task, to choose a model whose tools are known.
	Args []string `toml:"args"`
	// Command are the arguments that run the command {{name}} on {{first}} and {{second}}, and exit.
	Command []string `toml:"command"`
	// TypedCommand is the message that does so, for a harness that expands commands only in its interface.
	TypedCommand string `toml:"typed_command"`
	// Each of these is a list of a scripted model's steps, in JSON.
	// Read reads {{file}}, Search searches for anything, and Edit makes {{a}}, {{b}} and {{c}}.
	Read   string `toml:"read"`
	Search string `toml:"search"`
	Edit   string `toml:"edit"`
	// Skill loads {{name}}, Subagent gives {{name}} a {{task}}, and Server calls the {{tool}} of {{name}}.
	Skill    string `toml:"skill"`
	Subagent string `toml:"subagent"`
	Server   string `toml:"server"`
	// Web searches the web for {{query}}, if the harness does that through its provider.
	Web string `toml:"web"`
	// Question asks the user {{question}}.
	Question string `toml:"question"`
	// Raw is a native hook that runs {{command}} when a session starts.
	Raw string `toml:"raw"`
	// Settings holds files of the harness's own settings, by name. They forbid the command "touch forbidden",
	// try to switch off hooks and routes, and have the harness put the text Sent into its requests.
	Settings map[string]string `toml:"settings"`
	Sent     string            `toml:"sent"`
	// Without gives the reason for each thing of its own that the harness doesn't have.
	Without Without `toml:"without"`
}

// RunsCommand reports whether the adapter says how a command is run.
func (d Doctor) RunsCommand() bool { return d.Command != nil || d.TypedCommand != "" }

// Without is what a harness may lack, though no entry of a profile is dropped for it.
type Without struct {
	Web  string `toml:"web"`
	Deny string `toml:"deny"`
}

// Global is how the harness loads a user's own rules outside any pod. Its paths are relative to Dir.
type Global struct {
	// Dir is the harness's folder in the user's home, and DirEnv a variable that moves it.
	// The harness counts as installed if Dir exists, or Program is on the PATH.
	Dir     string `toml:"dir"`
	DirEnv  string `toml:"dir_env"`
	Program string `toml:"program"`
	// Rules is the load point, and Budget the size in bytes at which the harness cuts it short, if it does.
	Rules  string `toml:"rules"`
	Budget int    `toml:"budget"`
	// Copy makes the load point a file in place of a link, and Header is what that file starts with.
	Copy   bool   `toml:"copy"`
	Header string `toml:"header"`
	// Commands is an editor's folder for them, and Servers its JSON file for them.
	Commands string `toml:"commands"`
	Servers  string `toml:"servers"`
	// Skills lists the folders that it loads skills from. One may start with ~/.
	Skills []string `toml:"skills"`
	// Unproved marks a harness that omh's tests have never run.
	Unproved bool `toml:"unproved"`
}

// Locate resolves one of the table's paths on this machine.
func (g *Global) Locate(h home.Home, path string) string {
	if path = h.Expand(path); filepath.IsAbs(path) {
		return path
	}
	if moved := h.Expand(os.Getenv(g.DirEnv)); filepath.IsAbs(moved) {
		return filepath.Join(moved, path)
	}
	return filepath.Join(h.Expand(g.Dir), path)
}

// Install pins the npm package that holds the harness. {{arch}} is x64 or arm64.
type Install struct {
	Package string `toml:"package"`
	Version string `toml:"version"`
	// PackageVersion spells the package's version, where that is more than {{version}}.
	PackageVersion string `toml:"package_version"`
	// Integrity holds the pinned version's checksum for each {{arch}}, or for "any".
	Integrity map[string]string `toml:"integrity"`
	// Node is the version that a command starting with node runs on. Empty is omh's default.
	Node string `toml:"node"`
	// Lock names a package-lock.json beside the adapter, which pins the dependencies that the package needs.
	Lock string `toml:"lock"`
	// Embedded names a self-extracting program in the package, whose archive omh unpacks into NAME.d.
	Embedded string `toml:"embedded"`

	lockText string
}

// Invocation is how the harness is started. {{harness}} is the unpacked package, and {{project}} the worktree.
type Invocation struct {
	Command []string `toml:"command"`
	// Headless are the arguments that run {{task}} and exit.
	Headless []string          `toml:"headless"`
	Env      map[string]string `toml:"env"`
	// Model are the arguments that choose {{model}}, and ModelEnv is the user's variable that names one.
	Model    []string `toml:"model"`
	ModelEnv string   `toml:"model_env"`
	// OneProvider says that the harness can be pointed at only one, which is the first that is in use.
	OneProvider bool `toml:"one_provider"`
}

// A FixedFile is content that doesn't depend on the profile. JSON and TOML files
// are merged with whatever the bindings put at the same path.
type FixedFile struct {
	Path    string `toml:"path"`
	Content string `toml:"content"`
	// Seed marks a file that is written once into the session's home, and is then the harness's to change.
	Seed bool `toml:"seed"`
}
