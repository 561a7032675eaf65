// Package registry finds where the user's own tools fetch packages from, and with which
// credentials, so that the pod's tools can do the same. A repository's files name no address.
package registry

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bgentry/go-netrc/netrc"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/policy"
)

// A Set is the registries of one pod.
type Set struct {
	// Hosts may be reached freely. They are spelt as allow_hosts takes them.
	Hosts []string
	// Read are read through the gateway, which holds their credentials.
	Read []policy.Registry
	// Env and Files point the pod's tools at them, and hold no secret. A file's name is its path in the pod.
	Env, Files map[string]string
	Notices    []notice.Notice
}

// A Finder reads one user's configuration.
type Finder struct {
	// Home is the user's home, and Cache omh's cache folder.
	Home, Cache string
	// Ask runs a tool away from the repository, and returns its output.
	Ask func(ctx context.Context, argv ...string) (string, error)

	set Set
}

// Find returns the registries that these tools use.
func (f Finder) Find(ctx context.Context, tools []string) (Set, error) {
	f.set = Set{Env: map[string]string{}, Files: map[string]string{}}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(tools, name) })
	}
	var faults error
	if has("go") {
		faults = f.addGo(ctx)
	}
	if has("node") {
		faults = errors.Join(faults, f.addNode(ctx, has("yarn")))
	}
	if has("python", "uv") {
		f.addPython()
	}
	if has("rust") {
		f.addCargo()
	}
	if has("java", "maven", "gradle") {
		f.addMaven(has("gradle"))
	}
	if has("ruby") {
		f.set.Hosts = append(f.set.Hosts, "rubygems.org", "index.rubygems.org")
	}
	return f.set, faults
}

// Serves reports whether a tool has a registry.
func Serves(tool string) bool {
	return slices.Contains([]string{"go", "node", "python", "rust", "java", "ruby"}, tool)
}

// add lets the pod use an address, and returns it without any password. One that has a
// password, of its own or in ~/.netrc, can only be read.
func (f *Finder) add(address string) string {
	address = strings.TrimSpace(address)
	parsed, err := parseAddress(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		if !strings.Contains(address, "@") {
			return address // such as Go's direct
		}
		f.set.Notices = append(f.set.Notices,
			notice.New("registry-left", "a registry's address that may hold a password can't be read, and is left out").
				Hinting("write it as https://USER:PASSWORD@HOST/PATH, or put the password in ~/.netrc"))
		return ""
	}
	authorization := f.netrcFor(parsed.Hostname())
	if parsed.User != nil {
		password, _ := parsed.User.Password()
		authorization = basic(parsed.User.Username(), password)
	}
	parsed.User = nil
	if authorization == "" {
		f.set.Hosts = append(f.set.Hosts, parsed.Host)
	} else {
		// An index keeps its files beside its listing, and not below it.
		root := strings.TrimSuffix(strings.TrimSuffix(parsed.String(), "/"), "/simple")
		f.set.Read = append(f.set.Read, policy.Registry{URL: root, Authorization: authorization})
	}
	return parsed.String()
}

// parseAddress also takes a password that is not percent-encoded, as pip and npm do.
func parseAddress(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	scheme, rest, _ := strings.Cut(address, "://")
	at := strings.LastIndex(rest, "@")
	if at < 0 || err == nil && !cutsPassword(rest[:at], rest[at+1:]) {
		return parsed, err
	}
	parsed, err = url.Parse(scheme + "://" + rest[at+1:])
	if err == nil {
		user, password, _ := strings.Cut(rest[:at], ":")
		parsed.User = url.UserPassword(user, password)
	}
	return parsed, err
}

// cutsPassword reports whether an address's last @ ends a password that a URL's parser cuts short, as it does
// me:12/ab. A path can have an @ too, as in /@scope or /feed@Release. In doubt it is a password, which stays secret.
func cutsPassword(before, after string) bool {
	user, _, hasColon := strings.Cut(before, ":")
	if !hasColon || !strings.ContainsAny(before, "/?#") {
		return false
	}
	host, _, _ := strings.Cut(after, "/")
	if strings.ContainsAny(before, "?#") || strings.ContainsAny(host, ".:") {
		return true
	}
	userIsHost := strings.ContainsAny(user, ".[") || user == "localhost"
	return !userIsHost && !strings.HasSuffix(before, "/")
}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// netrcFor leaves out the file's default entry, which would go to every host.
func (f *Finder) netrcFor(host string) string {
	text := f.read(cmp.Or(os.Getenv("NETRC"), ".netrc"))
	file, err := netrc.Parse(strings.NewReader(text))
	if err != nil {
		return ""
	}
	if machine := file.FindMachine(host); machine != nil && !machine.IsDefault() {
		return basic(machine.Login, machine.Password)
	}
	return ""
}

// read returns a file of the user's, or "". Its own tool is the one to complain of a bad one.
func (f *Finder) read(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(f.Home, name)
	}
	text, _ := textfile.Read(name, name)
	return text
}

// Reached lists every host of the set.
func (s Set) Reached() []string {
	hosts := slices.Clone(s.Hosts)
	for _, registry := range s.Read {
		if address, err := url.Parse(registry.URL); err == nil {
			hosts = append(hosts, address.Host)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(hosts)))
}

// UsesTLS reports whether the gateway needs a certificate to answer for a registry.
func (s Set) UsesTLS() bool {
	return slices.ContainsFunc(s.Read, func(r policy.Registry) bool { return strings.HasPrefix(r.URL, "https:") })
}
