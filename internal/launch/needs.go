package launch

import (
	"maps"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/internal/pod/service"
	"github.com/git-omh/git-omh/internal/pod/tool"
	"github.com/git-omh/git-omh/internal/pod/toolchain"
	"github.com/git-omh/git-omh/internal/workspace/stack"
)

// needs is what a launch wants of this computer, whatever the session.
type needs struct {
	tools    []tool.Request
	managers []tool.Request
	// registries names the tools whose package registries the agent may reach.
	registries []string
	// debian lists what can't be mounted, and env is for the tools among that.
	debian []string
	env    map[string]string

	// kinds are the services that run in the agent's container, and imaged those that run beside it.
	kinds   []service.Kind
	imaged  []string
	notices []notice.Notice
}

// harnessNode runs a harness that is written in JavaScript, whatever Node the project has.
func (l *Launcher) harnessNode() (request tool.Request, needed bool) {
	return tool.Request{Name: "node", Version: l.Adapter.Install.Node}, l.Adapter.Launch.Command[0] == "node"
}

// wanted works the needs out once, since the settings don't change during a launch.
func (l *Launcher) wanted() *needs {
	l.findNeeds.Do(func() {
		n := &l.needs
		n.env = map[string]string{}
		asked := tool.Merge(l.Tools(), l.serverTools())
		for _, request := range asked {
			// Only Yarn 1 has a registry of its own.
			if request.Name != "yarn" || toolchain.FindManager(request.Name, request.Version, l.site().Arch).Package.Name == "yarn" {
				n.registries = append(n.registries, request.Name)
			}
		}
		// Skills and hooks often run Node, so every pod has one.
		for _, request := range tool.Merge(l.serviceTools(n), asked, l.hookTools(), []tool.Request{{Name: "node"}}) {
			n.add(request)
		}
		if slices.ContainsFunc(l.Tools(), func(r tool.Request) bool { return tool.Define(r.Name).Compiles }) {
			n.debian = append(n.debian, base.CompilerPackages()...)
		} else if slices.Contains(stack.Names(l.Stacks), stack.Make) {
			n.debian = append(n.debian, "make")
		}
	})
	return &l.needs
}

func (n *needs) add(request tool.Request) {
	definition := tool.Define(request.Name)
	switch {
	case toolchain.IsManager(request.Name):
		n.managers = append(n.managers, request)
	case definition.Debian != nil:
		n.debian = append(n.debian, definition.Debian...)
		maps.Copy(n.env, definition.Env)
	default:
		n.tools = append(n.tools, request)
	}
}

// WantedTools lists what the pod is to have on its PATH, beside what its image has.
func (l *Launcher) WantedTools() []tool.Request {
	return slices.Concat(l.wanted().tools, l.wanted().managers)
}

// serverTools are those that fetch and run an MCP server, such as npx and uvx.
func (l *Launcher) serverTools() []tool.Request {
	var requests []tool.Request
	for _, server := range l.Profile.Servers {
		switch name := tool.Providing(server.Command); {
		case name == "uv":
			requests = append(requests, tool.Request{Name: name}, tool.Request{Name: "python"})
		case server.Command == "npx":
			requests = append(requests, tool.Request{Name: name})
		}
	}
	return requests
}

// hookTools are the interpreters that hooks and servers are written for.
func (l *Launcher) hookTools() []tool.Request {
	var programs []string
	for _, hook := range l.Profile.Hooks {
		programs = append(programs, hook.Interpreters...)
	}
	for _, plugin := range l.Profile.Plugins {
		programs = append(programs, plugin.Needs()...)
	}
	for _, server := range l.Profile.Servers {
		programs = append(programs, server.Command)
	}
	var requests []tool.Request
	for _, program := range programs {
		requests = append(requests, tool.Interpreting(program)...)
	}
	return requests
}

// serviceTools sorts the services into n, and returns the tools that they run from.
func (l *Launcher) serviceTools(n *needs) []tool.Request {
	var requests []tool.Request
	origin, _ := l.Settings.Lookup("services")
	for _, word := range l.Settings.Services {
		name, version, _ := strings.Cut(word, "@")
		kind, known := service.Find(name)
		switch {
		case slices.Contains(n.imaged, name):
		case l.Settings.Service[name].Image != "":
			n.imaged = append(n.imaged, name)
		case !known:
			n.notices = append(n.notices, notice.New("service-unknown", "%s: there is no service %s", origin.Origin, name).
				Hinting("use %s, or give [service.%s] an image and trust it", strings.Join(service.Names(), ", "), name))
		case !slices.ContainsFunc(n.kinds, func(other service.Kind) bool { return other.Name == kind.Name }):
			n.kinds = append(n.kinds, kind)
			for _, toolName := range kind.Tools {
				requests = append(requests, tool.Request{Name: toolName, Version: version, From: origin.String()})
			}
		}
	}
	return requests
}

// toolsFor leaves out a tool that the user's own base image has, unless something asks for a version of it.
// The harness's Node, if it needs one, comes last.
func (l *Launcher) toolsFor(img image.Image) []tool.Request {
	requests := slices.DeleteFunc(slices.Clone(l.wanted().tools), func(request tool.Request) bool {
		provides := tool.Define(request.Name).Provides
		return request.Version == "" && provides != nil && img.Has(provides[0]) && l.hasOwnBase()
	})
	if node, needed := l.harnessNode(); needed {
		requests = append(requests, node)
	}
	return requests
}

func (l *Launcher) hasOwnBase() bool {
	return l.Dockerfile() != nil || l.Settings.BaseImage != base.DefaultImage
}
