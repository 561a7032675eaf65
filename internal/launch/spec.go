package launch

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/feature/handoff"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/toolchain"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/internal/workspace/stack"
)

// A podSpec is what a pod is made from. Mounts are fixed when a container is
// made, so two specs that give equal pods are interchangeable, and no others.
type podSpec struct {
	*Launcher
	session *session.Session
	preview *Preview
	machine machine
	// unbuilt says that the machine lacks some of what a new pod would need.
	unbuilt bool
	// staged is the profile's folder, and binary omh's own.
	staged, binary string
}

func (p podSpec) pod(ctx context.Context) pod.Spec {
	containers := []pod.Container{p.agent(ctx), p.gateway()}
	containers = append(containers, p.serviceContainers()...)
	for _, server := range p.preview.servers.apart {
		containers = append(containers, p.server(server))
	}
	return pod.Spec{Name: p.session.PodName(), Containers: containers,
		Labels: map[string]string{HomeLabel: p.Home.Dir, RepoLabel: p.Sessions.ID, SessionLabel: p.session.Name}}
}

func readOnly(source, target string) pod.Mount {
	return pod.Mount{Source: source, Target: target, ReadOnly: true}
}

func commonMounts(binary string) []pod.Mount {
	mounts := []pod.Mount{readOnly(binary, paths.Omh)}
	if bundle := image.CABundle(); bundle != "" {
		mounts = append(mounts, readOnly(bundle, paths.CABundle))
	}
	return mounts
}

func certificateEnv(bundle string) map[string]string {
	env := map[string]string{}
	if image.CABundle() != "" || bundle != paths.CABundle {
		for _, name := range []string{
			"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO", "PIP_CERT",
			"REQUESTS_CA_BUNDLE",
		} {
			env[name] = bundle
		}
	}
	return env
}

// offlineEnv is the environment of a container whose only way out is the gateway.
func (p podSpec) offlineEnv() map[string]string {
	env := certificateEnv(paths.CABundle)
	if p.machine.authority != "" {
		env = certificateEnv(trustBundleInPod)
	}
	maps.Copy(env, p.machine.toolbox.env)
	maps.Copy(env, p.machine.registries.Env)
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		env[name] = "http://" + policy.Address
	}
	env["NO_PROXY"], env["no_proxy"] = "localhost,127.0.0.1,::1", "localhost,127.0.0.1,::1"
	env["HOME"], env["LANG"] = paths.Home, "C.UTF-8"
	return env
}

// offlineMounts are what such a container runs its programs from.
func (p podSpec) offlineMounts() []pod.Mount {
	mounts := slices.Concat(commonMounts(p.binary), p.machine.toolbox.mounts, p.javaTrustMounts())
	if p.machine.authority != "" {
		mounts = append(mounts, readOnly(p.trustBundle(), trustBundleInPod))
	}
	return mounts
}

func (p podSpec) agent(ctx context.Context) pod.Container {
	s := p.session
	env := p.offlineEnv()
	maps.Copy(env, stack.Env(paths.Caches))
	maps.Copy(env, map[string]string{
		"EDITOR": "nano",
		"SHELL":  "/bin/bash", "OMH_SESSION": s.Name, "OMH_PROJECT_DIR": paths.Work, "OMH_HOOK_STATE": paths.HookState,
		handoff.DirVariable: paths.HookState,
	})
	if p.Settings.Network != settings.NetworkOpen {
		// Their install scripts would fetch a browser from a host that is refused, and fail the whole install.
		env["PUPPETEER_SKIP_DOWNLOAD"] = "true"
		env["PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD"] = "1"
		env["CYPRESS_INSTALL_BINARY"] = "0"
	}
	maps.Copy(env, p.Settings.Env)
	maps.Copy(env, p.forgeEnv(ctx))
	mounts := append(p.offlineMounts(),
		readOnly(addedDir(s), paths.Added),
		readOnly(filepath.Join(p.machine.toolbox.dir, "resolv.conf"), "/etc/resolv.conf"),
		readOnly(filepath.Join(p.machine.toolbox.dir, "profile.sh"), "/etc/profile.d/zz-omh.sh"),
		pod.Mount{Source: s.Dir(), Target: paths.Work, Mirror: true},
		pod.Mount{Source: string(s.AgentHome()), Target: paths.Home, Mirror: true},
		pod.Mount{Source: string(s.PodGit()), Target: paths.GitDir, Mirror: true},
		pod.Mount{Source: p.cachePath("deps"), Target: paths.Caches},
		pod.Mount{Source: s.SocketPath("supervisor"), Target: paths.Supervisor, Sockets: true},
		pod.Mount{Source: s.SocketPath("gateway"), Target: paths.Gateway, Sockets: true, ReadOnly: true},
		readOnly(p.gitLinkFile(), paths.Work+"/.git"),
		readOnly(p.installer().Dir(p.packages()[0]), paths.Harness),
	)
	if p.Settings.Git == settings.GitOff {
		env["GOFLAGS"] = "-buildvcs=false" // go build would ask git for a version stamp, and fail
	} else {
		mounts = append(mounts, p.objectMounts(ctx)...)
	}
	if p.preview.servers.apart != nil {
		mounts = append(mounts, pod.Mount{Source: s.SocketPath("servers"), Target: paths.Servers, Sockets: true, ReadOnly: true})
	}
	lent, _ := p.Mounts() // the preview has the notices
	mounts = append(mounts, lent...)
	for _, target := range p.preview.Plan.ReadOnly {
		mounts = append(mounts, readOnly(filepath.Join(p.staged, target), target))
	}
	return pod.Container{
		Name:    session.AgentContainer,
		Image:   p.machine.images.Repo.ID,
		WorkDir: paths.Work,
		Env:     env,
		Mounts:  slices.Concat(mounts, p.preview.models.mounts, p.featureMounts(env)),
		Command: []string{paths.Omh, "guest", "supervisor", p.supervisor().Arg()},
		Limits:  pod.Limits{Memory: p.Settings.MemoryLimit, CPUs: p.Settings.CPUs, Pids: p.Settings.PidsLimit},
	}
}

// gitLinkFile is mounted over the worktree's .git, which names a path on the host.
func (p podSpec) gitLinkFile() string { return p.session.RunPath(".gitdir-" + p.Settings.Git) }

func (p podSpec) gitLink() string {
	if p.Settings.Git == settings.GitOff {
		return "gitdir: /git-is-off-in-this-pod\n"
	}
	return "gitdir: " + paths.GitDir + "\n"
}

// objectMounts lend the pod the repository's objects, and those that it borrows itself, at the paths that
// it knows them by.
func (p podSpec) objectMounts(ctx context.Context) []pod.Mount {
	if p.session.IsCopied() {
		outbox := p.session.HistoryDir(p.site())
		return []pod.Mount{{Source: outbox, Target: paths.HostObjects, ReadOnly: true, Additive: true}}
	}
	objects := filepath.Join(p.Repo.CommonDir, "objects")
	mounts := []pod.Mount{readOnly(objects, paths.HostObjects)}
	if _, err := os.Stat(filepath.Join(objects, "info", "alternates")); err != nil {
		return mounts
	}
	lines, _ := p.Repo.Config("core.quotePath=false").Lines(ctx, "count-objects", "-v")
	for _, line := range lines {
		if dir, ok := strings.CutPrefix(line, "alternate: "); ok {
			if unquoted, err := strconv.Unquote(dir); err == nil {
				dir = unquoted
			}
			mounts = append(mounts, readOnly(dir, dir))
		}
	}
	return mounts
}

func (p podSpec) supervisor() wire.Config {
	socket := path.Join(paths.Gateway, policy.Socket)
	config := wire.Config{
		Socket:      path.Join(paths.Supervisor, session.SupervisorSocket),
		Lifeline:    path.Join(paths.Gateway, policy.LifelineSocket),
		Bridges:     []wire.Bridge{{Listen: policy.Address, Socket: socket}},
		Names:       wire.Names{Socket: socket, Refusals: paths.Refusals},
		IdleTimeout: p.Settings.IdleTimeout,
		BusyFile:    path.Join(paths.HookState, hooks.BusyFile),
	}
	config.AttentionFile = paths.Attention
	for _, forward := range p.bridges(p.machine) {
		config.Bridges = append(config.Bridges, wire.Bridge{
			Listen:  "127.0.0.1:" + forward.PodPort,
			Socket:  socket,
			Connect: forward.Target,
		})
	}
	return config
}

func (p podSpec) gateway() pod.Container {
	const control, logs = paths.Control, "/var/log/omh"
	return pod.Container{
		Name: session.GatewayContainer, Image: p.machine.images.Own.ID, HostNetwork: true, Env: certificateEnv(paths.CABundle),
		Command: []string{paths.Omh, "guest", "gateway", paths.Gateway, control, path.Join(logs, gatewayLogName)},
		Mounts: append(slices.Concat(commonMounts(p.binary), p.serverLoginMounts()),
			miseMount(p.installer().Dir(toolchain.Mise(p.site().Arch))),
			readOnly(p.toolStore().Dir(), paths.Tools),
			pod.Mount{Source: addedDir(p.session), Target: paths.Added},
			pod.Mount{Source: p.session.SocketPath("gateway"), Target: paths.Gateway, Sockets: true},
			pod.Mount{Source: p.session.SocketPath("control"), Target: control, Sockets: true},
			pod.Mount{Source: filepath.Dir(GatewayLog(p.session)), Target: logs, Mirror: true}),
	}
}

// server holds an MCP server that has secrets. It gets nothing that the agent
// can write, not even the worktree: a planted package would run with the secrets.
func (p podSpec) server(server compose.Server) pod.Container {
	env, socket := p.offlineEnv(), serverSocket(server.Name)
	env["NODE_USE_ENV_PROXY"] = "1" // only the agent's container catches programs that ignore the proxy
	secrets := map[string]string{}  // never nil, since the secret may be in an argument
	maps.Copy(secrets, server.Env)
	bridge := []string{
		paths.Omh, "guest", "mcpbridge", "serve",
		"--gateway", path.Join(paths.Gateway, policy.Socket), "--listen", policy.Address, socket,
	}
	mounts := p.offlineMounts()
	if server.Plugin != "" {
		dir := compose.PluginDir(paths.Profile, server.Plugin)
		mounts = append(mounts, readOnly(filepath.Join(p.staged, dir), dir))
	}
	return pod.Container{
		Name: server.Name, Image: p.machine.images.Repo.ID, WorkDir: paths.Home, Env: env, Secrets: secrets,
		Command: slices.Concat(bridge, []string{server.Command}, server.Args),
		Mounts: append(mounts,
			pod.Mount{Source: p.session.SocketPath("gateway"), Target: paths.Gateway, Sockets: true, ReadOnly: true},
			pod.Mount{Source: p.session.SocketPath("servers", server.Name), Target: path.Dir(socket), Sockets: true},
			pod.Mount{Source: p.cachePath("servers", server.Name), Target: paths.Home}),
	}
}
