package launch

import (
	"cmp"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/policy"
)

// placeholderKey is what the harness holds in place of a key. The gateway strips it.
const placeholderKey = "omh-placeholder"

// models is how the harness reaches its providers.
type models struct {
	// providers are those in use, each with its route.
	providers []adapters.Provider
	routes    []policy.Route
	// env holds the placeholders.
	env map[string]string
	// mounts and hosts are what a login needs in the agent's container, and outside it.
	mounts []pod.Mount
	hosts  []string
	// loginLink is the name in the agent's home that leads to the login.
	loginLink string
	notices   []notice.Notice
}

// reachModels makes the routes for the user's login, or else for each provider that they have a key or an address for.
func (l *Launcher) reachModels() (models, error) {
	m := models{env: map[string]string{}}
	loggedIn, err := l.useLogin(&m)
	if err != nil {
		return m, err
	}
	if !loggedIn {
		l.useKeys(&m, l.Adapter.Providers)
	}
	if err := (policy.Policy{Network: policy.None, Routes: m.routes}).Validate(); err != nil {
		return m, notice.Errorf("%w", err).
			Hinting("check the provider's address and key in your environment, and [providers] in your settings")
	}
	return m, nil
}

func (l *Launcher) useKeys(m *models, providers []adapters.Provider) {
	for _, provider := range providers {
		key, secret := l.keyFor(provider)
		if secret != "" || provider.Keys == nil || l.addressOf(provider) != "" {
			m.add(provider, cmp.Or(l.addressOf(provider), provider.Address), key, secret)
		}
	}
	if m.routes == nil && providers != nil {
		m.add(providers[0], providers[0].Address, providers[0].Keys[0], "")
		m.notices = append(m.notices, notice.New("no-credential", "%s has no key for its model", l.Adapter.Title).
			Hinting("%s", l.Adapter.CredentialHint()))
	}
}

// keyFor returns the first of the provider's keys that the user has, or else its first with no secret.
func (l *Launcher) keyFor(provider adapters.Provider) (key adapters.Key, secret string) {
	for _, key := range provider.Keys {
		if l.Getenv(key.Env) != "" {
			return key, l.Getenv(key.Env)
		}
	}
	if provider.Keys != nil {
		key = provider.Keys[0]
	}
	return key, ""
}

func (l *Launcher) addressOf(provider adapters.Provider) string {
	return cmp.Or(l.Getenv(provider.AddressEnv), l.Settings.Providers[provider.Name])
}

// add makes a route that swaps the harness's credentials for secret. A provider that has no keys gets the harness's own.
func (m *models) add(provider adapters.Provider, address string, key adapters.Key, secret string) {
	protocol := policy.Protocol(provider.Protocol)
	route := policy.Route{
		Name:            provider.Name,
		Protocol:        protocol,
		Upstream:        address,
		Paths:           append(policy.Endpoints(protocol), provider.Endpoints...),
		KeepCredentials: provider.Keys == nil,
	}
	if key.Placeholder != "" {
		m.env[key.Placeholder] = placeholderKey
	}
	secret = strings.TrimSpace(secret)
	if secret != "" {
		route.Headers = map[string]string{key.Header: key.Prefix + secret}
	}
	m.providers, m.routes = append(m.providers, provider), append(m.routes, route)
}
