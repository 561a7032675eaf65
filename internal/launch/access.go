package launch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
)

// An access is an address with the secrets that were given for it. They are
// always taken from one source, so that no key goes to another's address.
type access struct {
	// address is empty for the provider's own.
	address string
	key     adapters.Key
	secret  string
	headers map[string]string
}

// ambientAccess reads the provider's variables, as the harness would outside omh.
func (l *Launcher) ambientAccess(provider adapters.Provider) (access, error) {
	a := access{address: l.addressOf(provider), key: provider.KeyFor("", ""), headers: map[string]string{}}
	at := slices.IndexFunc(provider.Keys, func(key adapters.Key) bool { return l.Getenv(key.Env) != "" })
	if at >= 0 {
		a.key, a.secret = provider.Keys[at], l.Getenv(provider.Keys[at].Env)
	}
	for line := range strings.Lines(l.Getenv(provider.HeadersEnv)) {
		name, value, found := strings.Cut(line, ":")
		if found {
			a.headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		} else if strings.TrimSpace(line) != "" {
			return a, notice.Errorf("%s has a line with no colon", provider.HeadersEnv).
				Hinting("write each header as NAME: VALUE, on a line of its own")
		}
	}
	return a, nil
}

func (l *Launcher) addressOf(provider adapters.Provider) string {
	return cmp.Or(l.Getenv(provider.AddressEnv), l.Settings.Providers[provider.Name])
}

// isElsewhere reports whether address is set, and is not the provider's own.
func isElsewhere(provider adapters.Provider, address string) bool {
	bare := func(address string) string { return strings.TrimSuffix(strings.TrimRight(address, "/"), "/v1") }
	return address != "" && bare(address) != bare(provider.Address)
}

// variable is one that the user gives the harness, in their own settings or their environment.
// A repository's is passed over, since these decide where a key goes.
func (l *Launcher) variable(name string) string {
	if own, found := l.Settings.Own("harness", l.Adapter.Name, "env", name); found {
		return own.Value.Text()
	}
	return l.Getenv(name)
}

func (l *Launcher) isOn(name string) bool {
	return name != "" && slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(l.variable(name)))
}

// fill puts the user's region, project and the like into a provider's address or endpoint.
func (l *Launcher) fill(provider adapters.Provider, text string) (filled string, err error) {
	misplaced := func(r rune) bool { return plainRune(r) != r && !strings.ContainsRune(".:_", r) }
	filled = compose.Reference().ReplaceAllStringFunc(text, func(match string) string {
		parts := compose.Reference().FindStringSubmatch(match)
		value := cmp.Or(l.variable(parts[1]), strings.TrimPrefix(parts[2], ":-"))
		if value == "" || strings.ContainsFunc(strings.ToLower(value), misplaced) {
			err = notice.Errorf("%s needs %s, as one plain word", provider.Name, parts[1]).
				Hinting("export it, or put it under [harness.%s.env] in your personal settings", l.Adapter.Name)
		}
		return value
	})
	return filled, err
}
