package launch

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/internal/pod/npm"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/pin"
	"github.com/git-omh/git-omh/internal/pod/tool"
	"github.com/git-omh/git-omh/internal/pod/toolchain"
	"github.com/git-omh/git-omh/internal/workspace/registry"
)

// machine is what this computer has made of a launch's needs.
type machine struct {
	// images.Own is for the gateway and the installer, and is never built on a repository's image.
	images image.Images
	// services maps each service that is an image to its id.
	services map[string]string
	// tools pairs each request with what it got.
	requests []tool.Request
	receipts []tool.Receipt
	managers []toolchain.Manager

	registries registry.Set
	// authority is set if the gateway answers for a registry over TLS.
	authority string
	toolbox   toolbox
	notices   []notice.Notice
}

func (l *Launcher) imageStore() image.Store {
	return image.Store{Cache: l.site().Cache, Progress: l.User.Progress, Detail: l.User.Detail}
}

func (l *Launcher) toolStore() toolchain.Store {
	return toolchain.Store{Cache: l.site().Cache, Progress: l.User.Progress}
}

// packages are the npm packages that the pod mounts, the harness first.
func (l *Launcher) packages() []pin.Package {
	return append([]pin.Package{l.Adapter.Package(l.harnessSettings()), toolchain.Mise(l.site().Arch)}, l.featurePackages()...)
}

// installer falls back on an image with Debian's npm where the host has none.
func (l *Launcher) installer() npm.Installer {
	withNpm := func(ctx context.Context) (pod.Engine, string, error) {
		spec, _ := l.usersBase()
		spec.Packages = []string{"npm"}
		images, err := l.imageStore().Ensure(ctx, l.engine(), spec)
		return l.engine(), images.Repo.ID, err
	}
	return npm.Installer{Cache: l.Home.Cache, Progress: l.User.Progress, Image: withNpm}
}

// prepareEarly gets the machine ready beside the session's own steps.
func (l *Launcher) prepareEarly(ctx context.Context) {
	l.prepare.Do(func() {
		l.prepared = make(chan struct{})
		go func() {
			defer close(l.prepared)
			l.machine, l.machErr = l.prepareMachine(ctx)
		}()
	})
}

func (l *Launcher) awaitPreparation() {
	if l.prepared != nil {
		<-l.prepared
	}
}

func (l *Launcher) readyMachine(ctx context.Context) (machine, error) {
	l.prepareEarly(ctx)
	l.awaitPreparation()
	return l.machine, l.machErr
}

// recallMachine returns what is installed, and whether that is all that the launch needs. It never calls the engine.
func (l *Launcher) recallMachine() (m machine, complete bool) {
	m.images, complete = l.knownImages()
	if !complete {
		return m, false
	}
	m.requests = l.toolsFor(m.images.Repo)
	m.receipts, complete = l.toolStore().Known(m.requests)
	packages := l.packages()
	for _, request := range l.wanted().managers {
		manager := toolchain.FindManager(request.Name, request.Version, l.site().Arch)
		m.managers = append(m.managers, manager)
		packages = append(packages, manager.Package)
	}
	m.services = map[string]string{}
	for _, name := range l.wanted().imaged {
		pulled, known := l.imageStore().KnownCustom(image.Pulled(l.Settings.Service[name].Image))
		m.services[name] = pulled.ID
		complete = complete && known
	}
	missing := slices.ContainsFunc(packages, func(p pin.Package) bool { return !l.installer().Installed(p) })
	return m, complete && !missing
}

// knownMachine spares a launch into a running pod every call to Podman.
func (l *Launcher) knownMachine(ctx context.Context) (machine, error) {
	if l.prepared == nil {
		if m, complete := l.recallMachine(); complete {
			return m, l.furnish(ctx, &m)
		}
	}
	return l.readyMachine(ctx)
}

// prepareMachine builds and installs what is missing. Tools are installed in a container, so they wait for the image.
func (l *Launcher) prepareMachine(ctx context.Context) (m machine, err error) {
	defer trace.Step(ctx, "prepare images and tools")()
	if err := l.engine().Check(ctx); err != nil {
		return m, err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for _, pkg := range l.packages() {
		group.Go(func() error {
			_, err := l.installer().Ensure(groupCtx, pkg)
			return err
		})
	}
	group.Go(func() error { return l.ensureManagers(groupCtx, &m) })
	group.Go(func() error { return l.ensureServiceImages(groupCtx, &m) })
	group.Go(func() (err error) {
		if m.images, err = l.ensureImages(groupCtx); err != nil {
			return err
		}
		return l.ensureTools(groupCtx, &m)
	})
	if err := group.Wait(); err != nil {
		return m, err
	}
	return m, l.furnish(ctx, &m)
}

// ensureManagers falls back on a known release where the pinned one can't be fetched.
func (l *Launcher) ensureManagers(ctx context.Context, m *machine) error {
	for _, request := range l.wanted().managers {
		manager := toolchain.FindManager(request.Name, request.Version, l.site().Arch)
		_, err := l.installer().Ensure(ctx, manager.Package)
		if err != nil && ctx.Err() == nil {
			major, _, _ := strings.Cut(request.Version, ".")
			manager = toolchain.FindManager(request.Name, major, l.site().Arch)
			m.notices = append(m.notices, notice.New("toolchain", "%s can't be fetched", request).
				Showing(err.Error()).Hinting("%s", notice.HintOf(err)))
			_, err = l.installer().Ensure(ctx, manager.Package)
		}
		if err != nil {
			return err
		}
		m.managers = append(m.managers, manager)
	}
	return nil
}

func (l *Launcher) ensureServiceImages(ctx context.Context, m *machine) error {
	m.services = map[string]string{}
	for _, name := range l.wanted().imaged {
		pulled, err := l.imageStore().EnsureCustom(ctx, l.engine(), image.Pulled(l.Settings.Service[name].Image))
		if err != nil {
			return err
		}
		m.services[name] = pulled.ID
	}
	return nil
}

func (l *Launcher) ensureTools(ctx context.Context, m *machine) error {
	binary, err := pod.GuestBinary(l.site().Arch)
	if err != nil {
		return err
	}
	mise, err := l.installer().Ensure(ctx, toolchain.Mise(l.site().Arch))
	if err != nil {
		return err
	}
	workshop := pod.Container{
		Name: "install", Image: m.images.Own.ID, HostNetwork: true, Env: certificateEnv(paths.CABundle),
		Mounts: append(commonMounts(binary), miseMount(mise)),
	}
	maps.Copy(workshop.Env, image.ProxyEnv())
	if address := os.Getenv("npm_config_registry"); address != "" {
		workshop.Env["npm_config_registry"] = address
	}
	m.requests = l.toolsFor(m.images.Repo)
	if m.receipts, err = l.toolStore().Ensure(ctx, l.engine(), workshop, m.requests); err != nil {
		return err
	}
	if _, needed := l.harnessNode(); needed {
		if failure := m.receipts[len(m.receipts)-1].Failure; failure != "" {
			return notice.Errorf("can't install the Node that %s runs on: %s", l.Adapter.Title, failure).
				Hinting("check the network, and https_proxy if you need one; then run the command again")
		}
	}
	return nil
}

func miseMount(dir string) pod.Mount { return readOnly(dir, path.Dir(path.Dir(paths.Mise))) }

// furnish adds the toolbox and the registries to a machine that has its images and tools.
func (l *Launcher) furnish(ctx context.Context, m *machine) (err error) {
	if m.toolbox, err = l.makeToolbox(*m); err != nil {
		return fmt.Errorf("link the pod's tools: %w", err)
	}
	return l.findRegistries(ctx, m)
}
