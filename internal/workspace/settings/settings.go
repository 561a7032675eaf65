// Package settings reads the three layers of settings and decides, key by key,
// which value is in force and whether a repository is trusted with it.
package settings

import (
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/traffic"
)

// Where a repository keeps its settings.
const (
	CommittedFile = ".omh/settings.toml"
	LocalFile     = ".omh/settings.local.toml"
)

// The values of git, network, forge and hook_policy that code branches on.
const (
	GitOff     = "off"
	GitPrivate = "private"

	NetworkNone      = "none"
	NetworkAllowlist = "allowlist"
	NetworkOpen      = "open"

	ForgeOff  = "off"
	ForgeRead = "read"

	PolicyAsk      = "ask"
	PolicyDisclose = "disclose"
)

// The words of notify that are not commands.
const (
	NotifyTerminal = "terminal"
	NotifyDesktop  = "desktop"
)

// Settings are the values in force.
type Settings struct {
	AllowHosts   []string
	BaseImage    string
	Budget       float64
	CarryIn      []string
	ComposeRoots []string
	CPUs         float64
	DenyCommands []string
	Engine       string
	Forge        string
	ForwardPorts []string
	Git          string
	HookPolicy   string
	IdleTimeout  time.Duration
	MemoryLimit  int64
	Mounts       []string
	Network      string
	Notify       []string
	Packages     []string
	PidsLimit    int64
	RulesBudget  int
	Scopes       []string
	Setup        string
	OnStart      string
	Services     []string
	Tools        []string

	// Env is added to the environment of the agent's container.
	Env map[string]string
	// Service holds the services that are container images.
	Service map[string]Service

	// Providers maps a provider's name to its address.
	Providers map[string]string
	Engines   map[string]Engine
	Harness   map[string]Harness
	Models    map[string]Model
	Prices    map[string]Price
	Sources   map[string]Source

	// InForce holds the winning assignment of each key that a file sets, by Key.String.
	InForce map[string]Assignment
	// Guarded lists the repository's assignments that need trust, accepted or not.
	Guarded []Guarded
	// Files are the layers that exist, weakest first.
	Files   []*File
	Notices []notice.Notice
}

// Harness is a [harness.NAME] table.
type Harness struct {
	Version string
	Args    []string
	Env     map[string]string
}

// Price is a [prices.MODEL] table: what a million tokens cost. Nil is unknown.
type Price = traffic.Price

// Source is a [sources.NAME] table: where shared catalogue entries come from.
type Source struct {
	URL, Ref, Path string
}

// Guarded is a repository's assignment that counts only once it is accepted.
type Guarded struct {
	Assignment
	Accepted bool
}

// Lookup returns the assignment in force for key.
func (s *Settings) Lookup(key ...string) (Assignment, bool) {
	assignment, ok := s.InForce[Key(key).String()]
	return assignment, ok
}

// Under returns the assignments in force below a table, in the order of the files.
func (s *Settings) Under(table ...string) []Assignment {
	var found []Assignment
	for _, file := range s.Files {
		for _, a := range file.Assignments {
			if a.Key.Under(table...) && s.InForce[a.Key.String()].Origin == a.Origin {
				found = append(found, a)
			}
		}
	}
	return found
}

// Own returns what key would be if the repository's own files said nothing.
func (s *Settings) Own(key ...string) (own Assignment, ok bool) {
	name := Key(key).String()
	for _, file := range s.Files {
		for _, a := range file.Assignments {
			if file.Believed && a.Key.String() == name {
				own, ok = a, true
			}
		}
	}
	return own, ok
}
