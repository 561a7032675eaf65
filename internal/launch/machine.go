package launch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/internal/pod/npm"
	"github.com/git-omh/git-omh/internal/pod/pin"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/internal/workspace/stack"
)

// machine is what a pod needs of this computer, whatever the session.
type machine struct {
	images     image.Images
	registries stack.Registries
}

func (l *Launcher) imageStore() image.Store {
	return image.Store{Cache: l.Home.Cache, Progress: l.User.Progress, Detail: l.User.Detail}
}

func (l *Launcher) imageSpec() image.Spec {
	return image.Spec{Base: l.Settings.BaseImage, Packages: append(stack.Packages(l.Stacks), l.Settings.Packages...)}
}

// packages are the npm packages that the pod mounts, the harness first.
func (l *Launcher) packages() []pin.Package {
	return append([]pin.Package{l.Adapter.Package(l.harnessSettings())}, l.featurePackages()...)
}

func (l *Launcher) installer() npm.Installer {
	return npm.Installer{Cache: l.Home.Cache, Progress: l.User.Progress}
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

// knownMachine spares a launch into a running pod every call to Podman.
func (l *Launcher) knownMachine(ctx context.Context) (machine, error) {
	images, known := l.imageStore().Known(l.imageSpec())
	missing := slices.ContainsFunc(l.packages(), func(p pin.Package) bool { return !l.installer().Installed(p) })
	if l.prepared != nil || !known || missing {
		return l.readyMachine(ctx)
	}
	m := machine{images: images}
	var err error
	m.registries, err = l.findRegistries(ctx, m)
	return m, err
}

func (l *Launcher) prepareMachine(ctx context.Context) (m machine, err error) {
	defer trace.Step(ctx, "prepare images and tools")()
	engine := l.Sessions.Engine
	if err := engine.Check(ctx); err != nil {
		return m, err
	}
	ensureImages := func(ctx context.Context) (image.Images, error) {
		return l.imageStore().Ensure(ctx, engine, l.imageSpec())
	}
	installer := l.installer()
	installer.Image = func(ctx context.Context) (pod.Engine, string, error) {
		images, err := ensureImages(ctx)
		return engine, images.Own.ID, err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for _, pkg := range l.packages() {
		group.Go(func() error {
			_, err := installer.Ensure(groupCtx, pkg)
			return err
		})
	}
	group.Go(func() (err error) {
		if m.images, err = ensureImages(groupCtx); err == nil {
			m.registries, err = l.findRegistries(groupCtx, m)
		}
		return err
	})
	err = group.Wait()
	return m, err
}

// findRegistries asks the user's own tools, and the image's where the user has none.
func (l *Launcher) findRegistries(ctx context.Context, m machine) (stack.Registries, error) {
	stacks := l.Stacks
	if slices.ContainsFunc(l.Profile.Servers, func(s compose.Server) bool { return s.Command == "npx" }) {
		stacks = append(slices.Clone(stacks), stack.Stack{Name: stack.Node})
	}
	return stack.FindRegistries(ctx, stacks, l.Home.Cache, func(ctx context.Context, argv ...string) (string, error) {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Dir = "/"
		if answer, err := cmd.Output(); err == nil {
			return string(answer), nil
		}
		result, err := l.Sessions.Engine.RunOnce(ctx, pod.Container{
			Image:   m.images.Repo.ID,
			Command: argv,
			Env:     map[string]string{"HOME": "/tmp"},
		})
		if err == nil && result.Exit != 0 {
			err = fmt.Errorf("%s", strings.TrimSpace(string(result.Stderr)))
		}
		return string(result.Stdout), err
	})
}

// imageNotices says what the repository asks for and the image lacks.
func (l *Launcher) imageNotices(img image.Image, preview *Preview) []notice.Notice {
	notices := stack.VersionNotices(l.Stacks, img.Versions, l.Settings.Network == settings.NetworkNone)
	shims := stack.Shims(l.Stacks)
	lacks := func(what, program string) {
		if !img.Has(program) && shims[program] == "" {
			notices = append(notices, notice.New("program-missing", "the %s runs %s, which the pod's image lacks",
				what, program).
				Hinting("git omh repo set packages PACKAGE, with the Debian package that has it"))
		}
	}
	for _, hook := range preview.Profile.Hooks {
		for _, program := range hook.Programs() {
			lacks("hook "+hook.Name, program)
		}
	}
	for _, plugin := range preview.Profile.Plugins {
		for _, program := range plugin.Needs() {
			lacks("plugin "+plugin.Name, program)
		}
	}
	for _, server := range preview.Profile.Servers {
		if server.Command != "" && !strings.ContainsAny(server.Command, "/$") {
			lacks("server "+server.Name, server.Command)
		}
	}
	return notices
}

// GuestBinary returns the Linux build of omh that is mounted into pods.
func GuestBinary() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil || runtime.GOOS == "linux" {
		return self, err
	}
	guest := filepath.Join(filepath.Dir(self), "git-omh-linux")
	if _, err := os.Stat(guest); err != nil {
		return "", notice.Errorf("pods need a Linux build of omh at %s", guest).
			Hinting("copy git-omh-linux there from the release archive")
	}
	return guest, nil
}
