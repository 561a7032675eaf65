package policy

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/git-omh/git-omh/internal/notice"
)

// Rules are a Policy, checked and parsed.
type Rules struct {
	network           Network
	allowed, trusted  []HostPattern
	registries        []CheckedRegistry
	Forwards, Distant []Target
	Routes            map[string]*CheckedRoute
	ProxyFor          func(*url.URL) (*url.URL, error)
}

// Compile checks and parses a policy.
func Compile(p Policy) (*Rules, error) {
	r := &Rules{network: cmp.Or(p.Network, Allowlist), Routes: map[string]*CheckedRoute{}}
	if !slices.Contains([]Network{Allowlist, Open, None}, r.network) {
		return nil, fmt.Errorf("network is %q, and not allowlist, open or none", p.Network)
	}
	var err error
	if r.allowed, err = parseEach(p.AllowHosts, ParseHostPattern); err != nil {
		return nil, fmt.Errorf("allow_hosts: %w", err)
	}
	if r.trusted, err = parseEach(p.TrustedHosts, ParseHostPattern); err != nil {
		return nil, fmt.Errorf("package registry: %w", err)
	}
	if r.Forwards, err = parseEach(p.Forwards, ParseTarget); err != nil {
		return nil, fmt.Errorf("forward_ports: %w", err)
	}
	if r.Distant, err = parseEach(p.Distant, ParseTarget); err != nil {
		return nil, fmt.Errorf("a login's host: %w", err)
	}
	if r.ProxyFor, err = compileProxy(p.Proxy); err != nil {
		return nil, err
	}
	for _, each := range p.Registries {
		registry, err := compileRegistry(each)
		if err != nil {
			return nil, fmt.Errorf("package registry: %w", err)
		}
		r.registries = append(r.registries, registry)
	}
	for _, each := range p.Routes {
		if r.Routes[each.Name] != nil {
			return nil, fmt.Errorf("two routes are named %q", each.Name)
		}
		if r.Routes[each.Name], err = compileRoute(each); err != nil {
			return nil, fmt.Errorf("route %q: %w", each.Name, err)
		}
	}
	return r, nil
}

func parseEach[T any](texts []string, parse func(string) (T, error)) ([]T, error) {
	parsed := make([]T, len(texts))
	for i, text := range texts {
		var err error
		if parsed[i], err = parse(text); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

func compileProxy(p Proxy) (func(*url.URL) (*url.URL, error), error) {
	if p.URL != "" {
		if !strings.Contains(p.URL, "://") {
			p.URL = "http://" + p.URL
		}
		if _, _, err := parseWebURL(p.URL); err != nil {
			return nil, notice.Errorf("the proxy's address: %w", err).Hinting("set HTTPS_PROXY to http://HOST:PORT")
		}
	}
	config := httpproxy.Config{HTTPProxy: p.URL, HTTPSProxy: p.URL, NoProxy: p.NoProxy}
	return config.ProxyFunc(), nil
}

// parseWebURL leaves text out of its errors, since a URL can hold a password or a key.
func parseWebURL(text string) (*url.URL, Target, error) {
	if u, err := url.Parse(text); err == nil {
		if t, err := TargetOf(u); err == nil {
			return u, t, nil
		}
	}
	return nil, Target{}, errors.New("not an http or https URL")
}

// A Refusal tells the agent, and through it the user, what would let a request pass.
type Refusal struct{ Cause, Remedy string }

func (r *Refusal) Error() string { return r.Cause + "; " + r.Remedy }

func allowing(t Target) string {
	return "the user can add it with: " + notice.Command("git", "omh", "net", "allow", t.Pattern())
}

// AdmitName judges a target before it is looked up, since a lookup alone
// carries data to whoever runs the domain.
func (r *Rules) AdmitName(t Target) error {
	switch {
	case r.vouchesFor(t):
		return nil
	case r.network == None:
		return &Refusal{fmt.Sprintf(`%s is refused, since network is "none" and allow_hosts is not in force`,
			t.Pattern()),
			`with network = "allowlist" ` + allowing(t)}
	case r.network == Open || anyMatches(r.allowed, t):
		return nil
	}
	return &Refusal{t.Pattern() + " is not in allow_hosts", allowing(t)}
}

// AdmitAddress judges one address that an admitted name leads to.
func (r *Rules) AdmitAddress(t Target, addr netip.Addr, own []netip.Addr) error {
	listed := slices.ContainsFunc(r.allowed, func(p HostPattern) bool { return p.lists(addr, t.Port) })
	if listed || r.vouchesFor(t) || isPublic(addr) && !slices.Contains(own, addr) {
		return nil
	}
	return &Refusal{fmt.Sprintf("%s is at the private address %s, which is not in allow_hosts", t.Pattern(), addr),
		allowing(Target{addr.String(), t.Port})}
}

// vouchesFor reports whether t is allowed wherever it leads.
func (r *Rules) vouchesFor(t Target) bool {
	return slices.Contains(r.Forwards, t) || r.network != None && anyMatches(r.trusted, t)
}

func anyMatches(patterns []HostPattern, t Target) bool {
	return slices.ContainsFunc(patterns, func(p HostPattern) bool { return p.matches(t) })
}
