package launch

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/indexer"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/session"
)

// The most that is copied of a folder which the mounts setting lends.
const (
	largestLent   = 256 << 20
	mostLentFiles = 20_000
)

// sendCopies gives an engine that copies the session's files, before a pod starts on them.
func (p podSpec) sendCopies(ctx context.Context, spec pod.Spec) error {
	s := p.session
	if !s.IsCopied() {
		return nil
	}
	var shared []session.SharedFolder
	for _, container := range spec.Containers {
		for _, mount := range container.Mounts {
			if err := p.refuseToCopy(mount); err != nil {
				return err
			}
			// The graph's base changes with each sync, and names files that the shared layer has parsed.
			isGraph := mount.Target == indexer.OverlayInPod || mount.Target == indexer.SharedInPod
			if mount.Mirror || isGraph {
				shared = append(shared, session.SharedFolder{
					Path: mount.Source, OneWay: isGraph, Omit: mount.Omit, Secret: mount.Secret != "",
				})
			}
		}
	}
	return s.Depart(ctx, shared)
}

func (p podSpec) refuseToCopy(mount pod.Mount) error {
	if mount.Secret != "" && !p.site().Nearby {
		return notice.Errorf("%s is a file, and would be stored on the disk of the engine %s", mount.Secret, p.engineName()).
			Hinting("use an API key there, with --account none; or launch with --engine %s", pod.Local)
	}
	if strings.HasPrefix(mount.Target, paths.Lent+"/") && isTooLarge(mount.Source) {
		return notice.Errorf("%s is too large to lend on the engine %s: the limit is %d MB, in %d files",
			p.Home.Label(mount.Source), p.engineName(), largestLent>>20, mostLentFiles).
			Hinting("lend a smaller folder in mounts, or take it out")
	}
	return nil
}

func isTooLarge(dir string) bool {
	var files, size int64
	errOver := errors.New("over the limit")
	err := filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil //nolint:nilerr // the copying names what can't be read
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		if files++; files > mostLentFiles || size > largestLent {
			return errOver
		}
		return nil
	})
	return err != nil
}

// serverLoginMounts are none on an engine that copies, whose gateway asks the host for each token.
func (p podSpec) serverLoginMounts() []pod.Mount {
	if p.session.IsCopied() {
		return nil
	}
	return p.preview.servers.mounts
}

// relay has the host dial what a gateway on another machine can't: the forwards, and all that is on loopback.
func (l *Launcher) relay(ctx context.Context, s *session.Session, next policy.Policy, placed servers, m machine) error {
	if !next.Relayed {
		return nil
	}
	targets := onLoopback(next.AllowHosts)
	for _, forward := range l.bridges(m) {
		if target, err := policy.ParseTarget(forward.Target); err == nil {
			targets = append(targets, target.String())
		}
	}
	addresses := []string{next.Proxy.URL, "http://" + next.Proxy.URL} // a proxy is often given with no scheme
	for _, route := range next.Routes {
		addresses = append(addresses, route.Upstream)
	}
	for _, address := range addresses {
		if parsed, err := url.Parse(address); err == nil {
			if target, err := policy.TargetOf(parsed); err == nil && target.IsLoopback() {
				targets = append(targets, target.String())
			}
		}
	}

	relay := pod.Relay{Control: s.ControlSocket(), Logins: map[string]string{}}
	relay.Targets = slices.Compact(slices.Sorted(slices.Values(targets)))
	for _, mount := range placed.mounts {
		relay.Logins[mount.Target] = mount.Source
	}
	named := slices.Clone(relay.Targets)
	for _, route := range placed.routes {
		if route.Login != "" {
			named = append(named, "the login of the server "+route.Server)
		}
	}
	if len(named) > 0 && !l.site().Nearby {
		l.User.Notify(notice.New("relayed", "relayed from this computer, and so reached only while it is connected: %s",
			notice.Some(named, 5)))
	}
	return l.engine().Copies().Relay(ctx, relay)
}

// onLoopback picks the allowed hosts that name a port of this computer's.
func onLoopback(patterns []string) (targets []string) {
	for _, pattern := range patterns {
		if target, err := policy.ParseTarget(pattern); err == nil && target.IsLoopback() {
			targets = append(targets, target.String())
		}
	}
	return targets
}

// relayToo is relay for hosts that are allowed while the pod runs.
func relayToo(ctx context.Context, s *session.Session, patterns []string) error {
	targets := onLoopback(patterns)
	if !s.IsCopied() || targets == nil {
		return nil
	}
	return s.Engine().Copies().Relay(ctx, pod.Relay{Control: s.ControlSocket(), Targets: targets, Adds: true})
}
