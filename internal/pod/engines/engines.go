// Package engines makes the engines that the user's settings name.
package engines

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/copied"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/kubernetes"
	"github.com/git-omh/git-omh/podman"
)

// A Set makes each engine once, when it is first asked for.
type Set struct {
	Home home.Home
	// Personal reads the user's own settings. The Podman of a Linux host needs none.
	Personal func() (*settings.Settings, error)
	// Progress announces a slow step, and Detail a line of its output. Either may be nil.
	Progress, Detail func(line string)

	mutex sync.Mutex
	made  map[string]pod.Engine
}

var _ pod.Engines = (*Set)(nil)

// Named returns an engine. One that isn't set up says so whenever it is used.
func (s *Set) Named(name string) pod.Engine {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.named(name)
}

func (s *Set) named(name string) pod.Engine {
	if engine, found := s.made[name]; found {
		return engine
	}
	engine, err := s.make(name)
	if err != nil {
		return missing{err}
	}
	if s.made == nil {
		s.made = map[string]pod.Engine{}
	}
	s.made[name] = engine
	return engine
}

// Validate returns what is wrong with an engine's settings.
func (s *Set) Validate(name string) error {
	if name == pod.Local {
		return nil
	}
	personal, err := s.Personal()
	if err != nil {
		return err
	}
	_, err = s.find(personal, name)
	return err
}

// localAddress is empty where the local Podman shares this computer's files.
func localAddress() string {
	if runtime.GOOS != "linux" {
		return podman.Machine
	}
	if _, err := os.Stat(podman.WSLSocket); err == nil && os.Getenv("CONTAINER_HOST") == "" {
		if _, err := exec.LookPath("podman"); err != nil {
			return "unix://" + podman.WSLSocket
		}
	}
	return ""
}

func (s *Set) make(name string) (pod.Engine, error) {
	config := settings.Engine{Podman: localAddress()}
	if name == pod.Local && config.Podman == "" {
		return new(podman.Client), nil
	}
	personal, err := s.Personal()
	if err != nil {
		return nil, err
	}
	if name != pod.Local {
		if config, err = s.find(personal, name); err != nil {
			return nil, err
		}
	}
	owner, err := s.owner()
	if err != nil {
		return nil, err
	}

	engine := &copied.Engine{
		Name: name, Setup: fmt.Sprint(config), Home: s.Home, Owner: owner,
		Nearby: podman.IsNearby(config.Podman), GuestBinary: pod.GuestBinary,
	}
	engine.KeeperImage = func(ctx context.Context, cache string) (string, error) {
		store := image.Store{Cache: cache, Progress: s.Progress, Detail: s.Detail}
		images, err := store.Ensure(ctx, engine, image.Spec{Base: personal.BaseImage})
		return images.Own.ID, err
	}
	engine.Backend = s.backend(name, config, owner)
	return engine, nil
}

func (s *Set) backend(name string, config settings.Engine, owner copied.Owner) copied.Backend {
	cache := filepath.Join(s.Home.Cache, "engines", name)
	if config.Podman != "" {
		return podman.NewRemote(config.Podman, owner, cache)
	}
	cluster := &kubernetes.Backend{
		Context: config.Kubernetes, Namespace: config.Namespace, Registry: config.Registry,
		RuntimeClass: config.RuntimeClass, Owner: owner, Builder: new(podman.Client), Cache: cache, Progress: s.Progress,
	}
	if address := localAddress(); address != "" {
		cluster.Builder = podman.NewRemote(address, owner, filepath.Join(s.Home.Cache, "engines", pod.Local))
	}
	return cluster
}

func (s *Set) find(personal *settings.Settings, name string) (settings.Engine, error) {
	config, found := personal.Engines[name]
	isPlain, _ := regexp.MatchString(`^[A-Za-z0-9][A-Za-z0-9_-]*$`, name)
	file := s.Home.Label(s.Home.Settings())
	switch {
	case !found:
		known := append([]string{pod.Local}, slices.Sorted(maps.Keys(personal.Engines))...)
		return config, notice.Errorf("there is no engine called %q, only %s", name, notice.Some(known, 10)).
			Hinting("add it to %s: [engines.NAME], with podman = \"ssh://HOST\"", file)
	case !isPlain:
		return config, notice.Errorf("an engine's name is letters, digits, - and _, and %q is not", name).At(file, 0).
			Hinting("rename it with git omh config edit")
	case (config.Podman == "") == (config.Kubernetes == ""):
		return config, notice.Errorf("[engines.%s] must have either podman or kubernetes", name).At(file, 0).
			Hinting("git omh config edit")
	case config.Podman != "" && config != settings.Engine{Podman: config.Podman}:
		return config, notice.Errorf("[engines.%s] is a Podman, and has settings that are for a cluster", name).At(file, 0).
			Hinting("leave only podman there, with git omh config edit")
	case config.Kubernetes != "" && config.Registry == "":
		return config, notice.Errorf("[engines.%s] is a cluster, and needs a registry to pull omh's images from", name).
			At(file, 0).Hinting("git omh config set engines.%s.registry registry.example.com/me", name)
	}
	return config, nil
}

// owner is made at random, since two computers may well have the same names and paths.
func (s *Set) owner() (copied.Owner, error) {
	file := s.Home.State("engines", "owner")
	if name, err := os.ReadFile(file); err == nil {
		return s.parseOwner(file, name)
	}
	if err := s.Home.Prepare(); err != nil {
		return "", err
	}
	unlock, err := atomicfile.Lock(context.Background(), file+".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	name, err := os.ReadFile(file)
	if os.IsNotExist(err) {
		name = []byte(strings.ToLower(rand.Text()[:8]))
		err = atomicfile.Write(file, name, 0o600)
	}
	return copied.Owner(name), err
}

// parseOwner takes a name that the user may have written, so as to make a cluster's volume claim beforehand.
func (s *Set) parseOwner(file string, content []byte) (copied.Owner, error) {
	name := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	if isPlain, _ := regexp.MatchString(`^[a-z0-9]{1,20}$`, name); !isPlain {
		return "", notice.Errorf("this computer's name on its engines is up to 20 lower-case letters and digits, "+
			"and %.40q is not", name).At(s.Home.Label(file), 0).Hinting("correct the file")
	}
	return copied.Owner(name), nil
}

// ServeLink runs the link of the named engine.
func (s *Set) ServeLink(ctx context.Context, name, socket string) error {
	engine := s.Named(name)
	if copying, ok := engine.(*copied.Engine); ok {
		return copying.ServeLink(ctx, socket)
	}
	return engine.Check(ctx)
}
