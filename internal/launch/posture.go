package launch

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/registry"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

const postureVersion = 1

// A Posture is what an agent can do. It names secrets, and holds none.
type Posture struct {
	Version int `json:"version"`
	// Live says that this is a running pod's, whatever the settings have become. Otherwise it is the next launch's.
	Live bool `json:"live"`
	// Reads leaves out what Writes lists.
	Writes []string `json:"writes"`
	Reads  []string `json:"reads"`

	Network string  `json:"network"`
	Reaches []Reach `json:"reaches"`
	// Sees are the secrets in the agent's container, and Withheld those that are used for it from outside.
	Sees     []string `json:"sees"`
	Withheld []string `json:"withheld"`
}

// A Reach is one way out of the pod.
type Reach struct {
	// Kind is model, login, server, registry, host, forge or port.
	Kind   string `json:"kind"`
	Target string `json:"target"`
}

// postureFile lies among the sockets, in no container's reach, so it goes when the pod does.
func postureFile(s *session.Session) string { return s.SocketPath("posture.json") }

// LivePosture returns the posture that the session's pod was last given, which counts only while that pod runs.
func LivePosture(s *session.Session) (posture Posture, found bool) {
	content, err := os.ReadFile(postureFile(s))
	found = err == nil && json.Unmarshal(content, &posture) == nil && posture.Version == postureVersion
	return posture, found
}

func (p Posture) keep(s *session.Session) error {
	// A pod that takes a new policy keeps its mounts, and whatever it has been shown.
	earlier, found := LivePosture(s)
	if found {
		p.Writes, p.Reads = earlier.Writes, earlier.Reads
		p.Sees = slices.Compact(slices.Sorted(slices.Values(slices.Concat(earlier.Sees, p.Sees))))
	}
	p.Live, p.Sees = true, append([]string{}, p.Sees...)
	if found && fmt.Sprint(earlier) == fmt.Sprint(p) {
		return nil // most launches change nothing, and a write waits for the disk
	}
	return atomicfile.WriteJSON(postureFile(s), p, 0o600)
}

// Posture is that of the next launch in s, or in a new session if s is nil. With no Adapter it leaves the harness open.
func (l *Launcher) Posture(s *session.Session) (Posture, error) {
	var reached models
	if l.Adapter != nil {
		reached = l.reachModels()
	}
	// Asking each tool for its registry can take longer than all the rest of a status.
	var registries []string
	for _, request := range l.Tools() {
		if registry.Serves(request.Name) {
			registries = append(registries, "the one that your "+request.Name+" tools use")
		}
	}
	return l.posture(s, reached, l.placeServers(l.Profile.Servers), registries), reached.refusal
}

func (l *Launcher) posture(s *session.Session, m models, placed servers, registries []string) Posture {
	p := Posture{
		Version:  postureVersion,
		Network:  l.Settings.Network,
		Reaches:  []Reach{},
		Sees:     []string{},
		Withheld: append([]string{}, placed.withheld...),
		Writes:   []string{"the session's worktree and home", "this repository's dependency caches"},
		Reads:    []string{"your selected profile", "the pod's image"},
	}
	if l.Settings.Git != settings.GitOff {
		p.Writes = append(p.Writes, "a private git directory")
		p.Reads = append(p.Reads, "every git object of this repository, other branches and stashes included")
	}
	if l.Profile.Has("memory") {
		p.Writes = append(p.Writes, "this repository's memory notes")
	}
	if l.Profile.Has("codegraph") {
		p.Reads = append(p.Reads, "this repository's code graph")
	}
	lent, _ := l.Mounts()
	for _, mount := range lent {
		p.Reads = append(p.Reads, l.Home.Label(mount.Source)+", at "+mount.Target)
	}
	l.addReaches(&p, m, placed, registries)
	l.addSecrets(&p, s, m)
	return p
}

func (l *Launcher) addReaches(p *Posture, m models, placed servers, registries []string) {
	add := func(kind string, targets ...string) {
		for _, target := range targets {
			p.Reaches = append(p.Reaches, Reach{kind, target})
		}
	}
	if l.Adapter == nil {
		add("model", "the provider of the harness that you launch")
	}
	add("model", hostsOf(m.routes)...)
	add("login", m.hosts...)
	add("server", hostsOf(placed.routes)...)
	if l.Settings.Network != settings.NetworkNone {
		add("registry", registries...)
		add("host", l.Settings.AllowHosts...)
	}
	if l.ReadsForge() {
		add("forge", "GitHub's API, to read all that your gh token can")
	}
	for _, forward := range l.forwards() {
		add("port", forward.Target)
	}
}

// hostsOf leaves out the rest of each address, which may hold a key.
func hostsOf(routes []policy.Route) (hosts []string) {
	for _, route := range routes {
		if address, err := url.Parse(route.Upstream); err == nil && !slices.Contains(hosts, address.Host) {
			hosts = append(hosts, address.Host)
		}
	}
	return hosts
}

func (l *Launcher) addSecrets(p *Posture, s *session.Session, m models) {
	carried := slices.Clone(l.Settings.CarryIn)
	if s != nil {
		carried = slices.Sorted(maps.Keys(s.Carried))
	} else if l.CarryIn().Include != "" {
		carried = append(carried, "what "+session.IncludeFile+" names")
	}
	for _, file := range carried {
		p.Sees = append(p.Sees, file+" (carried in)")
	}
	for _, harness := range slices.Sorted(maps.Keys(l.Settings.Harness)) {
		env := l.Settings.Harness[harness].Env
		for _, name := range slices.Sorted(maps.Keys(env)) {
			if (l.Adapter == nil || l.Adapter.Name == harness) && redact.LooksSecret(name, env[name]) {
				p.Sees = append(p.Sees, fmt.Sprintf("harness.%s.env.%s", harness, name))
			}
		}
	}
	for _, mount := range m.mounts {
		p.Sees = append(p.Sees, "the login in "+strings.Replace(mount.Target, paths.Home, "~", 1))
	}
	for _, route := range m.routes {
		if route.Headers != nil {
			p.Withheld = append(p.Withheld, "the key for "+route.Name)
		}
	}
}
