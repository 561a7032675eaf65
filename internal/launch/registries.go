package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/authority"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/tool"
	"github.com/git-omh/git-omh/internal/workspace/registry"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// findRegistries asks the user's own tools, and the pod's where the user has none.
func (l *Launcher) findRegistries(ctx context.Context, m *machine) (err error) {
	finder := registry.Finder{Home: l.Home.User, Cache: l.Home.Cache}
	finder.Ask = func(ctx context.Context, argv ...string) (string, error) {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Dir = "/"
		// The host's yarn may be of another major version, or a shim that starts a download.
		if argv[0] != "yarn" {
			if answer, err := cmd.Output(); err == nil {
				return string(answer), nil
			}
		}
		return l.askInContainer(ctx, *m, argv)
	}
	if m.registries, err = finder.Find(ctx, l.wanted().registries); err != nil {
		m.notices = append(m.notices, notice.New("registry-unknown", "the pod can't fetch some packages: %v", err).
			Hinting("install that tool, or git omh net allow HOST"))
	}
	if !m.registries.UsesTLS() || l.Settings.Network == settings.NetworkNone {
		return ctx.Err()
	}
	if m.authority, err = authority.Load(ctx, l.Home.State("gateway-authority.pem")); err != nil {
		return fmt.Errorf("make the gateway's certificate: %w", err)
	}
	return nil
}

func (l *Launcher) askInContainer(ctx context.Context, m machine, argv []string) (string, error) {
	if m.toolbox.dir == "" {
		return "", errors.New("it is not installed")
	}
	result, err := l.engine().RunOnce(ctx, pod.Container{
		Image:   m.images.Repo.ID,
		Command: append([]string{"env"}, argv...),
		Env:     map[string]string{"HOME": "/tmp", "PATH": m.toolbox.env["PATH"]},
		Mounts:  m.toolbox.mounts,
	})
	if err == nil && result.Exit != 0 {
		err = errors.New(strings.TrimSpace(string(result.Stderr)))
	}
	return string(result.Stdout), err
}

// trustBundle is the file that the pod's programs check certificates against, if the gateway signs any.
func (p podSpec) trustBundle() string { return p.session.RunPath(".ca-bundle.crt") }

const trustBundleInPod = "/opt/omh/gateway-ca-bundle.crt"

func (p podSpec) javaStore() string { return p.session.RunPath(".cacerts") }

// javaTrustMounts lay the same certificates over those that a mounted Java comes with.
func (p podSpec) javaTrustMounts() []pod.Mount {
	at := slices.IndexFunc(p.machine.receipts, func(r tool.Receipt) bool { return r.Name == "java" })
	if at < 0 || image.CABundle() == "" {
		return nil
	}
	var mounts []pod.Mount
	for _, name := range []string{"lib/jvm/lib/security/cacerts", "jre/lib/security/cacerts"} {
		// The host can't look into a tool that is on another machine, and only Java 8 has a jre.
		likely := strings.HasPrefix(name, "jre/") == strings.HasPrefix(p.machine.receipts[at].Release, "8.")
		name = path.Join(p.machine.receipts[at].Folder(), name)
		if _, err := os.Stat(filepath.Join(p.toolStore().Dir(), name)); err == nil || likely && p.session.IsCopied() {
			mounts = append(mounts, readOnly(p.javaStore(), path.Join(paths.Tools, name)))
		}
	}
	return mounts
}

// writeTrust has the pod's programs trust what the host does, and the gateway.
func (p podSpec) writeTrust() error {
	hasJava := p.javaTrustMounts() != nil
	if p.machine.authority == "" && !hasJava {
		return nil
	}
	bundle, _ := os.ReadFile(image.CABundle()) // a host may have none
	bundle = append(bundle, "\n"+authority.Public(p.machine.authority)...)
	if err := os.WriteFile(p.trustBundle(), bundle, 0o644); err != nil || !hasJava {
		return err
	}
	store, err := authority.JavaStore(bundle)
	if err != nil {
		return fmt.Errorf("give Java the certificates of %s: %w", image.CABundle(), err)
	}
	return os.WriteFile(p.javaStore(), store, 0o644)
}

// writeRegistryFiles gives the pod's tools the user's registries.
func (p podSpec) writeRegistryFiles() error {
	for file, content := range p.machine.registries.Files {
		dir := p.session.AgentHome()
		name, inHome := strings.CutPrefix(file, paths.Home+"/")
		if !inHome {
			dir = agentdir.Dir(p.cachePath("deps"))
			name = strings.TrimPrefix(file, paths.Caches+"/")
		}
		if err := dir.Write(name, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
