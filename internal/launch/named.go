package launch

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// namedModel is what --model chose: a table of the settings, or only the harness's name for a model.
func (l *Launcher) namedModel() (settings.Model, error) {
	model, defined := l.Settings.Models[l.Model]
	switch {
	case l.Model == "":
		return settings.Model{}, nil
	case !defined:
		if err := settings.CheckModelName(l.Model); err != nil {
			return model, notice.Usagef("%w", err).Hinting("give --model one word, such as a name under [models]")
		}
		return settings.Model{Model: l.Model}, nil
	case model.KeyEnv != "" && model.KeyCommand != "":
		return model, l.modelFault("key_command", "has both key_env and key_command").Hinting("keep one")
	case model.Provider == "" && (bringsItsOwn(model) || model.Headers != nil):
		// Otherwise its key would go to whichever provider the launched harness has.
		return model, l.modelFault("", "names no provider").
			Hinting("add provider = %q, or another", l.providerNames()[0])
	}
	return model, nil
}

// bringsItsOwn reports whether the model has an address or a key, and so takes neither from anywhere else.
func bringsItsOwn(model settings.Model) bool {
	return model.Address != "" || model.KeyEnv != "" || model.KeyCommand != ""
}

// modelFault is placed at a key of the model's table, or else at its first.
func (l *Launcher) modelFault(key, format string, args ...any) *notice.Error {
	fault := notice.Errorf("the model %s "+format, append([]any{l.Model}, args...)...)
	assignments := l.Settings.Under("models", l.Model)
	if len(assignments) == 0 {
		return fault
	}
	at := slices.IndexFunc(assignments, func(a settings.Assignment) bool { return a.Key[len(a.Key)-1] == key })
	origin := assignments[max(at, 0)].Origin
	return fault.At(origin.File, origin.Line)
}

func (l *Launcher) providerNames() []string {
	var names []string
	for _, provider := range l.Adapter.Providers {
		names = append(names, provider.Name)
	}
	if names == nil {
		return []string{"none"}
	}
	return names
}

func (l *Launcher) providerOf(model settings.Model) (adapters.Provider, error) {
	at := slices.IndexFunc(l.Adapter.Providers, func(p adapters.Provider) bool { return p.Name == model.Provider })
	if at < 0 {
		return adapters.Provider{}, l.modelFault("provider", "is served by %s, which omh can't connect %s to",
			model.Provider, l.Adapter.Title).
			Hinting("launch another harness; this one's providers are %s", strings.Join(l.providerNames(), ", "))
	}
	return l.Adapter.Providers[at], nil
}

func (l *Launcher) useModel(m *models, model settings.Model, provider adapters.Provider) error {
	if err := l.refuseAccount("the model " + l.Model); err != nil {
		return err
	}
	headers, err := l.modelHeaders(model)
	if err != nil {
		return err
	}
	a := access{address: model.Address, headers: headers}
	if model.KeyEnv != "" {
		a.secret = l.Getenv(model.KeyEnv)
		if a.secret == "" {
			return l.modelFault("key_env", "takes its key from %s, which is not set", model.KeyEnv).
				Hinting("export %s=…", model.KeyEnv)
		}
	}
	a.key = provider.KeyFor(model.KeyEnv, a.secret)
	if model.KeyCommand != "" {
		m.command = &login.KeyCommand{
			Model: l.Model, Command: model.KeyCommand, Dir: l.Home.User, Keys: provider.Keys, Headers: headers,
		}
	}
	return l.addRoute(m, provider, a)
}

func (l *Launcher) modelHeaders(model settings.Model) (map[string]string, error) {
	headers := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(model.Headers)) {
		written := model.Headers[name]
		if redact.LooksSecret(name, written) {
			return nil, l.modelFault(name, "has a secret written in its header %s", name).
				Hinting("settings never hold a key: write ${VARIABLE} there, or {{key}} with key_env or key_command")
		}
		if strings.Contains(written, login.KeyMark) && model.KeyEnv+model.KeyCommand == "" {
			return nil, l.modelFault(name, "has no key for its header %s", name).Hinting("add key_env or key_command")
		}
		expansion := login.Expansion{Getenv: l.Getenv}
		headers[name] = expansion.Of(name, written)
		if expansion.Unset != nil {
			return nil, l.modelFault(name, "needs %s from your environment", expansion.Unset[0]).
				Hinting("export %s=…", expansion.Unset[0])
		}
	}
	return headers, nil
}

// selectModel tells the harness which model to ask for, once the routes are made.
func (l *Launcher) selectModel(m *models, model settings.Model, provider adapters.Provider) error {
	if model.Headers != nil && !bringsItsOwn(model) && m.routes != nil {
		headers, err := l.modelHeaders(model)
		if err != nil {
			return err
		}
		m.routes[0].Headers = login.Merged(m.routes[0].Headers, headers)
	}
	ambient := l.Getenv(l.Adapter.Launch.ModelEnv)
	m.name = cmp.Or(model.Model, ambient)
	if provider.Name != "" {
		m.name = cmp.Or(m.name, "the default model") + " on " + provider.Name
	}
	if _, defined := l.Settings.Models[l.Model]; defined {
		m.name = l.Model + " (" + m.name + ")"
	}
	if model.Model == "" {
		if ambient == "" && m.providers != nil {
			ambient = m.providers[0].Model.Default
		}
		if ambient != "" {
			m.env[l.Adapter.Launch.ModelEnv] = ambient
		}
		return nil
	}
	if l.Adapter.Launch.Model == nil {
		return notice.Errorf("the adapter of %s doesn't say how a model is chosen", l.Adapter.Title).
			Hinting("give it a launch.model, or pass the harness's own flag after --")
	}
	args, env := l.Adapter.ModelLaunch(provider, model.Model)
	m.args = args
	maps.Copy(m.env, env)
	return nil
}

// overriding returns the settings' arguments without a flag that chooses another model,
// since some harnesses refuse to have it twice.
func (m models) overriding(args []string) []string {
	if m.args == nil {
		return args
	}
	flag, _, _ := strings.Cut(m.args[0], "=")
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, flag+"=") })
	if at := slices.Index(args, flag); at >= 0 {
		return slices.Delete(args, at, min(at+2, len(args)))
	}
	return args
}

// fetchKey runs the model's key_command. Only a launch that starts an agent does, and never a preview.
func (m *models) fetchKey(ctx context.Context) (err error) {
	if m.command != nil {
		m.routes[0].Renewal = rand.Text()
		m.routes[0].Headers, err = m.command.Run(ctx)
	}
	return err
}

// renewKey leaves a process behind that runs the command again when the key expires.
func (l *Launcher) renewKey(s *session.Session, m models) {
	if m.command == nil {
		return
	}
	renewer := login.Renewer{KeyCommand: *m.command, Renewal: m.routes[0].Renewal}
	renewer.Engine, renewer.Gateway = s.EngineName(), s.ControlSocket()
	if err := renewer.Spawn(); err != nil {
		l.User.Notify(notice.New("key-not-renewed", "the key of the model %s won't be renewed: %v", l.Model, err).
			Hinting("launch again when it expires"))
	}
}

// recordModel notes the model of the agent that is about to start, and says so if the last one had another.
func (l *Launcher) recordModel(s *session.Session, m models, lastHarness string) {
	if lastHarness == l.Adapter.Name && s.Launch.Model != m.name {
		const unnamed = "its default model"
		l.User.Notify(notice.New("model-changed", "%s last ran in %s with %s, and now runs with %s",
			l.Adapter.Title, s.Name, cmp.Or(s.Launch.Model, unnamed), cmp.Or(m.name, unnamed)).
			Hinting("--model chooses the model of each launch"))
	}
	s.Launch.Model = m.name
}
