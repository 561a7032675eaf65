package launch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/launch/login"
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
	store := login.For(l.Home, l.Adapter)
	chosen, err := store.Chosen(l.Getenv(login.AccountVariable))
	switch {
	case err != nil:
	case chosen == nil || l.Adapter.Login == nil:
		l.useKeys(&m, l.Adapter.Providers, l.Getenv)
	case l.Adapter.Login.Token != "":
		err = l.useToken(&m, store.File(chosen))
	default:
		l.useLoginFile(&m, chosen.Account, store.File(chosen))
	}
	if err != nil {
		return m, err
	}
	if err := (policy.Policy{Network: policy.None, Routes: m.routes}).Validate(); err != nil {
		return m, notice.Errorf("%w", err).
			Hinting("check the provider's address and key in your environment, and [providers] in your settings")
	}
	return m, nil
}

func (l *Launcher) useKeys(m *models, providers []adapters.Provider, secretOf func(variable string) string) {
	for _, provider := range providers {
		at := slices.IndexFunc(provider.Keys, func(key adapters.Key) bool { return secretOf(key.Env) != "" })
		if at >= 0 || provider.Keys == nil || l.addressOf(provider) != "" {
			l.addRoute(m, provider, max(at, 0), secretOf)
		}
	}
	if m.routes == nil && providers != nil {
		l.addRoute(m, providers[0], 0, secretOf)
		m.notices = append(m.notices, notice.New("no-credential", "%s has no key for its model", l.Adapter.Title).
			Hinting("%s", l.Adapter.CredentialHint()))
	}
}

func (l *Launcher) addressOf(provider adapters.Provider) string {
	return cmp.Or(l.Getenv(provider.AddressEnv), l.Settings.Providers[provider.Name])
}

// addRoute swaps the harness's credentials for the key at keyIndex. A provider that has no keys gets the harness's own.
func (l *Launcher) addRoute(m *models, provider adapters.Provider, keyIndex int, secretOf func(string) string) {
	protocol := policy.Protocol(provider.Protocol)
	route := policy.Route{Name: provider.Name, Protocol: protocol,
		Upstream: cmp.Or(l.addressOf(provider), provider.Address),
		Paths:    append(policy.Endpoints(protocol), provider.Endpoints...), KeepCredentials: provider.Keys == nil}
	if keyIndex < len(provider.Keys) {
		key := provider.Keys[keyIndex]
		m.env[key.Placeholder] = placeholderKey
		if secret := strings.TrimSpace(secretOf(key.Env)); secret != "" {
			route.Headers = map[string]string{key.Header: key.Prefix + secret}
		}
	}
	m.providers, m.routes = append(m.providers, provider), append(m.routes, route)
}
