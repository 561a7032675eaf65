package launch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// placeholderKey is what the harness holds in place of a key. The gateway strips it.
const placeholderKey = "omh-placeholder"

// models is how the harness reaches its providers.
type models struct {
	// providers are those in use, each with its route.
	providers []adapters.Provider
	routes    []policy.Route
	// env holds the placeholders, and what is passed on from the user. args choose the model.
	env  map[string]string
	args []string
	// name says which model was chosen, for the session's record. It is empty for the harness's default.
	name string
	// command is set if the only route's key is yet to be fetched.
	command *login.KeyCommand
	// mounts and hosts are what a login needs in the agent's container, and outside it.
	mounts []pod.Mount
	hosts  []string
	// loginLink is the name in the agent's home that leads to the login.
	loginLink string
	notices   []notice.Notice
	// differing are the providers whose Note applies.
	differing []adapters.Provider
	// refusal says why no agent can start. A shell needs no model, and a running agent has its own.
	refusal error
}

// reachModels makes the routes for the model that the user named, or else for their login,
// or else for each provider that they have a key or an address for.
func (l *Launcher) reachModels() models {
	m := models{env: map[string]string{}}
	if err := l.chooseRoutes(&m); err != nil {
		return models{refusal: err}
	}
	if err := (policy.Policy{Network: policy.None, Routes: m.routes}).Validate(); err != nil {
		return models{refusal: notice.Errorf("%w", err).
			Hinting("check the provider's address, key and headers, in your environment and your settings")}
	}
	return m
}

func (l *Launcher) chooseRoutes(m *models) error {
	model, err := l.namedModel()
	if err != nil {
		return err
	}
	only, err := l.soleProvider(model)
	if err != nil {
		return err
	}
	switch {
	case bringsItsOwn(model):
		err = l.useModel(m, model, only)
	case only.SwitchEnv != "":
		err = l.useSwitched(m, only)
	case only.Name != "":
		err = l.useLoginOrKeys(m, []adapters.Provider{only})
	default:
		err = l.useLoginOrKeys(m, l.Adapter.UsualProviders())
	}
	if err != nil {
		return err
	}
	return l.selectModel(m, model, only)
}

// soleProvider returns the provider that the model or the user's environment chooses, or else the zero one.
func (l *Launcher) soleProvider(model settings.Model) (adapters.Provider, error) {
	if model.Provider != "" {
		return l.providerOf(model)
	}
	for _, provider := range l.Adapter.Providers {
		if at := slices.IndexFunc(provider.Unrouted, l.isOn); at >= 0 {
			return provider, notice.Errorf("%s chooses a provider that the gateway can't serve for %s",
				provider.Unrouted[at], l.Adapter.Title).
				Hinting("unset it, or name another provider under [models.NAME] and launch with --model NAME")
		}
		if l.isOn(provider.SwitchEnv) {
			return provider, nil
		}
	}
	return adapters.Provider{}, nil
}

// useSwitched never falls back on a login or on another provider's key.
func (l *Launcher) useSwitched(m *models, provider adapters.Provider) error {
	if err := l.refuseAccount("the provider " + provider.Name); err != nil {
		return err
	}
	access, err := l.ambientAccess(provider)
	if err != nil {
		return err
	}
	if access.secret == "" && access.address == "" && provider.Keys != nil {
		return notice.Errorf("%s needs a key, since the gateway can't use your cloud's own credentials", provider.Name).
			Hinting("set %s; or give [models.NAME] provider = %q and key_command = %q, and launch with --model NAME",
				provider.Keys[0].Env, provider.Name, cmp.Or(provider.KeyCommand, "…"))
	}
	return l.addRoute(m, provider, access)
}

func (l *Launcher) useLoginOrKeys(m *models, providers []adapters.Provider) error {
	loggedIn, err := l.useLogin(m, providers)
	if err != nil || loggedIn {
		return err
	}
	return l.useKeys(m, providers)
}

func (l *Launcher) useKeys(m *models, providers []adapters.Provider) error {
	for _, provider := range providers {
		access, err := l.ambientAccess(provider)
		if err == nil && (access.secret != "" || access.address != "" || provider.Keys == nil) {
			err = l.addRoute(m, provider, access)
		}
		if err != nil {
			return err
		}
		if m.routes != nil && l.Adapter.Launch.OneProvider {
			break
		}
	}
	if m.routes != nil || len(providers) == 0 {
		return nil
	}
	m.notices = append(m.notices, notice.New("no-credential", "%s has no key for its model", l.Adapter.Title).
		Hinting("%s", l.Adapter.Using(providers).CredentialHint()))
	return l.addRoute(m, providers[0], access{key: providers[0].Keys[0]})
}

// addRoute makes a route that swaps the harness's credentials for the user's.
// A provider that has no keys gets the harness's own.
func (l *Launcher) addRoute(m *models, provider adapters.Provider, a access) error {
	protocol := policy.Protocol(provider.Protocol)
	route := policy.Route{
		Name:            provider.Name,
		Protocol:        protocol,
		Upstream:        a.address,
		Paths:           policy.Endpoints(protocol),
		Headers:         login.Headers(a.headers, a.key, strings.TrimSpace(a.secret)),
		KeepCredentials: provider.Keys == nil,
	}
	if a.address == "" {
		own, err := l.fill(provider, provider.Address)
		if err != nil {
			return err
		}
		route.Upstream = cmp.Or(provider.Irregular[own], own)
	}
	for _, endpoint := range provider.Endpoints {
		filled, err := l.fill(provider, endpoint)
		if err != nil {
			return err
		}
		route.Paths = append(route.Paths, filled)
	}

	if !isElsewhere(provider, a.address) {
		maps.Copy(m.env, provider.OwnEnv)
		if provider.Note != "" && (a.secret != "" || route.KeepCredentials || m.command != nil) {
			m.differing = append(m.differing, provider)
		}
	}
	for _, name := range provider.Pass {
		if value := l.variable(name); value != "" {
			m.env[name] = value
		}
	}
	if a.key.Placeholder != "" {
		m.env[a.key.Placeholder] = placeholderKey
	}
	m.providers, m.routes = append(m.providers, provider), append(m.routes, route)
	return nil
}
