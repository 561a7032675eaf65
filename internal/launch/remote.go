package launch

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/indexer"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/grant"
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
				shared = append(shared, session.SharedFolder{Path: mount.Source, OneWay: isGraph, Omit: mount.Omit})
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

// serverLoginMounts are none on another computer, whose disk must not have the logins.
func (p podSpec) serverLoginMounts() []pod.Mount {
	if !p.site().Nearby {
		return nil
	}
	return p.preview.servers.mounts
}

// lendServerLogins gives a gateway on another computer each login's access token, which it can't refresh.
func (l *Launcher) lendServerLogins(ctx context.Context, routes []policy.Route, placed servers) error {
	if l.site().Nearby {
		return nil
	}
	for i, route := range routes {
		routes[i].Login = ""
		at := slices.IndexFunc(placed.mounts, func(m pod.Mount) bool { return m.Target == route.Login })
		if at < 0 || !grant.Dir(placed.mounts[at].Source).Exists() {
			continue
		}
		token, err := grant.Dir(placed.mounts[at].Source).AccessToken(ctx, http.DefaultTransport, "")
		if err != nil {
			l.User.Notify(notice.New("server-login", "the login of the server %s can't be used: %v", route.Server, err).
				Hinting("%s", notice.Command("git", "omh", "auth", "mcp", route.Server)))
			continue
		}
		routes[i].Headers = map[string]string{"Authorization": "Bearer " + token}
		maps.Copy(routes[i].Headers, route.Headers)
		l.User.Notify(notice.New("login-not-renewed",
			"on the engine %s, the login of the server %s lasts only until its token expires", l.engineName(), route.Server).
			Hinting("launch again to renew it"))
	}
	return ctx.Err()
}

// relay has the host dial what a gateway on another machine can't: the forwards, and all that is on loopback.
func (l *Launcher) relay(ctx context.Context, s *session.Session, next policy.Policy, m machine) error {
	if !next.Relayed {
		return nil
	}
	var targets []string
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

	targets = slices.Compact(slices.Sorted(slices.Values(targets)))
	if len(targets) > 0 && !l.site().Nearby {
		l.User.Notify(notice.New("relayed", "relayed from this computer, and so reached only while it is connected: %s",
			notice.Some(targets, 5)))
	}
	return l.engine().Copies().Relay(ctx, s.ControlSocket(), targets)
}
