package launch

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/service"
	"github.com/git-omh/git-omh/internal/pod/tool"
	"github.com/git-omh/git-omh/internal/session"
)

// addServices gives a toolbox the program that starts the services, and the variables that lead to them.
func (l *Launcher) addServices(t *toolbox, receipts []tool.Receipt) {
	var services []service.Running
	// Where two kinds set a variable, such as DATABASE_URL, the first one listed has it.
	for _, kind := range slices.Backward(l.wanted().kinds) {
		at := slices.IndexFunc(receipts, func(r tool.Receipt) bool { return r.Name == kind.Tools[0] && r.Failure == "" })
		if at >= 0 {
			services = append(services, service.Running{Kind: kind, Release: receipts[at].Release})
			maps.Copy(t.env, kind.Env)
		}
	}
	for _, name := range l.wanted().imaged {
		if port := l.Settings.Service[name].Port; port != 0 {
			services = append(services, service.AtPort(name, port))
		}
	}
	if services != nil {
		t.files["bin/"+servicesProgram] = service.Script(services)
	}
}

// serviceContainers share the agent's loopback, and so have no other network.
func (p podSpec) serviceContainers() []pod.Container {
	var containers []pod.Container
	for _, name := range p.wanted().imaged {
		config := p.Settings.Service[name]
		container := pod.Container{
			Name: serviceContainer(name), Image: p.machine.services[name], Args: config.Args, Env: config.Env,
			Beside: session.AgentContainer,
		}
		if config.Data != "" {
			// This is not in the agent's home, where it could put a link in the folder's place.
			container.Mounts = []pod.Mount{{Source: p.session.StatePath(session.ServiceData, name), Target: config.Data}}
		}
		containers = append(containers, container)
	}
	return containers
}

func serviceContainer(name string) string { return "service-" + strings.Map(plainRune, name) }

// startServices returns once they are ready. The agent starts either way, and may be what fixes one.
func (p podSpec) startServices(ctx context.Context) {
	if !p.machine.toolbox.has(servicesProgram) {
		return
	}
	defer trace.Step(ctx, "start the services")()
	p.User.Progress("starting " + strings.Join(p.Settings.Services, ", "))
	_, cause := p.runInPod(ctx, p.session, servicesProgram)
	if cause == nil {
		return
	}
	detail := cause.Error()
	for _, name := range p.wanted().imaged {
		if strings.Contains(detail, name+" is not ready") {
			log, _ := p.engine().Logs(ctx, p.session.PodName(), serviceContainer(name))
			detail += "\n" + log
		}
	}
	p.User.Notify(notice.New("service-failed", "a service didn't start").Showing(strings.TrimSpace(detail)).
		Hinting("git omh s exec %s -- %s tries again", p.session.Name, servicesProgram))
}
