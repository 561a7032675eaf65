package adapters

import (
	"cmp"
	"slices"
	"strings"
)

// A Provider is a model API that the harness reaches through the gateway.
type Provider struct {
	Name     string `toml:"name"`
	Protocol string `toml:"protocol"`
	// Address and Endpoints may hold the user's variables, as ${NAME} or ${NAME:-default}.
	Address string `toml:"address"`
	// Irregular corrects the addresses for which that gives a wrong one.
	Irregular map[string]string `toml:"irregular"`
	// AddressEnv is the user's variable that overrides Address.
	AddressEnv string `toml:"address_env"`
	// HeadersEnv is the user's variable that holds more headers, as lines of NAME: VALUE.
	HeadersEnv string `toml:"headers_env"`
	// SwitchEnv is the user's variable that chooses this provider and no other. Without it, only a model can.
	SwitchEnv string `toml:"switch_env"`
	// Unrouted are the variables that choose, in this one's place, a provider that the gateway can't serve.
	Unrouted []string `toml:"unrouted"`
	// Keys are tried in order. With none, the harness sends its own credentials.
	Keys []Key `toml:"key"`
	// KeyCommand is the usual command that prints a key, to suggest to a user who has none.
	KeyCommand string `toml:"key_command"`
	// Endpoints are forwarded beside the protocol's own, each as "METHOD /path".
	Endpoints []string `toml:"endpoints"`

	// Env and Files point the harness at the provider. They apply only when it is in use.
	Env   map[string]string `toml:"env"`
	Files []FixedFile       `toml:"file"`
	// OwnEnv applies only when the route leads to Address. It restores what the harness does by
	// itself there, and stops doing when it sees the gateway's address.
	OwnEnv map[string]string `toml:"own_env"`
	// Note says what the harness still does differently there. A user is told it once.
	Note string `toml:"note"`
	// Pass lists the user's variables that the harness is given. None is a secret.
	Pass []string `toml:"pass"`
	// Model is how the harness is told of a {{model}} of this provider.
	Model ProviderModel `toml:"model"`
}

// A ProviderModel spells a model's name, if that takes more than {{model}}, and declares it to the harness.
type ProviderModel struct {
	Name string            `toml:"name"`
	Env  map[string]string `toml:"env"`
	// Default is for a harness that starts with no model of its own. It is given in launch.model_env.
	Default string `toml:"default"`
}

// A Key is one way that the user may hold a provider's credential.
type Key struct {
	// Env is the user's variable. The gateway sends its value, after Prefix, in Header.
	Env    string `toml:"env"`
	Header string `toml:"header"`
	Prefix string `toml:"prefix"`
	// Starts is how such a key begins, to know one that comes from elsewhere than Env.
	Starts string `toml:"starts"`
	// Placeholder is the variable that gets a dummy value in the pod, so that the harness believes it is logged in.
	Placeholder string `toml:"placeholder"`
}

// KeyFor says how to send a secret that came from variable, or from a command if that is empty.
func (p Provider) KeyFor(variable, secret string) Key {
	at := slices.IndexFunc(p.Keys, func(key Key) bool { return key.Env == variable })
	if at < 0 {
		at = slices.IndexFunc(p.Keys, func(key Key) bool {
			return key.Starts != "" && strings.HasPrefix(secret, key.Starts)
		})
	}
	if p.Keys == nil {
		return Key{}
	}
	return p.Keys[max(at, 0)]
}

// UsualProviders are those that need no switch.
func (a *Adapter) UsualProviders() []Provider {
	return slices.DeleteFunc(slices.Clone(a.Providers), func(p Provider) bool { return p.SwitchEnv != "" })
}

// LoginServes reports whether the harness's login can stand in for the provider's key.
func (a *Adapter) LoginServes(p Provider) bool { return a.Login.For == "" || a.Login.For == p.Name }

// ModelLaunch returns the arguments and variables that choose a provider's model.
// With the zero Provider, the name is taken as the harness spells it.
func (a *Adapter) ModelLaunch(provider Provider, model string) (args []string, env map[string]string) {
	spelt := strings.ReplaceAll(cmp.Or(provider.Model.Name, "{{model}}"), "{{model}}", model)
	for _, arg := range a.Launch.Model {
		args = append(args, strings.ReplaceAll(arg, "{{model}}", spelt))
	}
	env = map[string]string{}
	for name, value := range provider.Model.Env {
		env[name] = strings.ReplaceAll(value, "{{model}}", model)
	}
	return args, env
}
