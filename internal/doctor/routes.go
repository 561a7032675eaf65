package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/doctor/locked"
	"github.com/git-omh/git-omh/internal/doctor/scratch"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/launch/login/oauth"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

const (
	canaryModel = "canary-model"
	// keyCommand prints a key that has expired, and from then on the good one.
	keyCommand = "if test -e asked; then echo " + dummyKey + "; else touch asked; echo expired; fi"
)

// A routeTrial proves what the gateway does for a harness. It has a pod of its own, since under
// a model that it has never heard of, a harness may offer other tools than the canaries expect.
type routeTrial struct {
	trial
	place *scratch.Place
	// login is the server that needs one.
	login *locked.Server
}

// proveRoutes gives the rows on models and on remote servers. An error means that no pod could be had.
func (d Doctor) proveRoutes(ctx context.Context, adapter *adapters.Adapter, launched bool) (rows []Row, err error) {
	t := &routeTrial{trial: trial{adapter: adapter}, login: locked.Start(singer("CANARY-LOCKED", false))}
	defer t.login.Close()
	if t.place, err = scratch.New(ctx, d.Home, d.Engines, d.Engine, adapter, nil, d.Progress); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, t.place.Close(ctx)) }()
	t.place.Settings.BaseImage = d.Settings.BaseImage
	own := settings.Harness{Version: d.Settings.Harness[adapter.Name].Version}
	t.place.Settings.Harness = map[string]settings.Harness{adapter.Name: own}
	t.place.Profile = &compose.Profile{}

	row := func(name, lacks string, fault func() error) {
		verdict := Row{Name: name, Status: Proved}
		if !launched {
			verdict.Status, verdict.Detail = NotTried, launchFailed
		} else if lacks != "" {
			verdict.Status, verdict.Detail = Dropped, lacks
		} else if err := fault(); err != nil {
			verdict.Status, verdict.Detail = Failed, oneLine(errors.New(explain(err)))
		}
		rows = append(rows, verdict)
	}
	noProvider := unless(len(adapter.Providers) > 0, "its adapter has no provider")
	callsServers := adapter.MCP != nil && adapter.Doctor.Server != ""
	noServers := cmp.Or(noProvider, unless(callsServers, "its adapter calls no server"))
	run := sync.OnceValue(func() error { return t.run(ctx) })
	row("MCP server with a login", noServers, func() error { return cmp.Or(run(), t.loginFault()) })
	row("SSE MCP server", noServers, func() error { return cmp.Or(run(), t.returned("CANARY-SSE")) })
	row("expired key renewed", noProvider, func() error { return cmp.Or(run(), t.renewalFault()) })
	row("named model", cmp.Or(noProvider, unless(adapter.Launch.Model != nil, "its adapter has no launch.model")),
		func() error { return t.modelFault(ctx, adapter.Providers[0]) })
	isUsual := func(p adapters.Provider) bool { return p.SwitchEnv == "" }
	clouds := slices.DeleteFunc(slices.Clone(adapter.Providers), isUsual)
	row("cloud providers", unless(len(clouds) > 0, "its adapter has none"), func() (err error) {
		for _, provider := range clouds {
			err = errors.Join(err, t.modelFault(ctx, provider))
		}
		return err
	})
	return rows, ctx.Err()
}

func unless(holds bool, reason string) string {
	if holds {
		return ""
	}
	return reason
}

// run has the harness call both servers, starting with a key and a login that have expired.
func (t *routeTrial) run(ctx context.Context) error {
	sse := httptest.NewServer(singer("CANARY-SSE", true))
	defer sse.Close()
	defer sse.CloseClientConnections()
	servers := []compose.Server{{Name: "locked", URL: t.login.URL}, {Name: "old", URL: sse.URL, Type: compose.SSE}}
	if err := t.logIn(ctx, servers[0]); err != nil {
		return err
	}
	t.login.Expire()
	t.place.Profile.Servers = servers
	defer func() { t.place.Profile.Servers = nil }()

	var script scripted.Script
	for _, server := range servers {
		call := fill(cmp.Or(t.adapter.Doctor.Server, "[]"), "name", server.Name, "tool", "sing")
		steps, err := scripted.Parse(call, "doctor.server")
		if err != nil {
			return err
		}
		script = append(script, steps...)
	}
	model, err := scripted.Start(func(r scripted.Request) scripted.Step {
		if !hasKey(r) {
			return scripted.Step{Status: http.StatusUnauthorized}
		}
		return script.Reply(r)
	})
	if err != nil {
		return err
	}
	defer model.Close()
	t.choose(settings.Model{Provider: t.adapter.Providers[0].Name, Address: model.URL, KeyCommand: keyCommand})
	err = t.launch(ctx, t.place, t.adapter.HeadlessArgs("Follow the script."), "")
	t.requests = model.Conversation()
	return err
}

func (t *routeTrial) choose(model settings.Model) {
	t.place.Model, t.place.Settings.Models = "canary", map[string]settings.Model{"canary": model}
}

func (t *routeTrial) logIn(ctx context.Context, server compose.Server) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	granted, err := oauth.Flow{Server: server, Visit: locked.Browse}.Run(ctx)
	if err != nil {
		return err
	}
	return login.Servers{Home: t.place.Home}.Dir(server).Save(ctx, granted)
}

func (t *routeTrial) loginFault() error {
	if issued, refused := t.login.Trades(); issued != 2 || refused != 0 {
		return fmt.Errorf("a login and one refresh were due, and %d tokens were issued and %d refused", issued, refused)
	}
	return t.returned("CANARY-LOCKED")
}

func (t *routeTrial) renewalFault() error {
	if !hasKey(t.last()) {
		return errors.New("the provider never got the second key")
	}
	return nil
}

func hasKey(r scripted.Request) bool { return strings.Contains(fmt.Sprint(r.Header), dummyKey) }

// modelFault launches on one of the provider's models, which must be asked for with its key and its header.
func (t *routeTrial) modelFault(ctx context.Context, provider adapters.Provider) error {
	model, err := scripted.Start(scripted.Script{}.Reply)
	if err != nil {
		return err
	}
	defer model.Close()
	env := map[string]string{"KEY": dummyKey}
	for _, needed := range compose.Reference().FindAllStringSubmatch(strings.Join(provider.Endpoints, " "), -1) {
		env[needed[1]] = "canary"
	}
	t.place.Getenv = func(name string) string { return env[name] }
	t.choose(settings.Model{
		Provider: provider.Name, Address: model.URL, Model: canaryModel, KeyEnv: "KEY",
		Headers: map[string]string{songHeader: "CANARY-HEADER"},
	})
	// doctor.args would choose a model too.
	plain := trial{adapter: new(*t.adapter)}
	plain.adapter.Doctor.Args = nil
	if err := plain.launch(ctx, t.place, t.adapter.HeadlessArgs("Say that you are done."), ""); err != nil {
		return fmt.Errorf("%s: %w", provider.Name, err)
	}
	if !slices.ContainsFunc(model.Conversation(), func(r scripted.Request) bool {
		return r.Model == canaryModel && hasKey(r) && r.Header.Get(songHeader) == "CANARY-HEADER"
	}) {
		return fmt.Errorf("%s was not asked for the model, with its key and its header", provider.Name)
	}
	return nil
}
