package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/launch/login/signin"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace"
)

type authCmd struct {
	Harness string `arg:"" optional:"" predict:"harness" help:"The harness to log in to, or mcp. Without one, the logins are listed."`
	Server  string `arg:"" optional:"" help:"After mcp, the remote MCP server to log in to."`
	Account string `placeholder:"NAME" help:"A name for the login, to keep several."`
	Use     bool   `xor:"verb" help:"Make --account the one that launches use, without logging in. The account none uses your API keys."`
	Logout  bool   `xor:"verb" help:"Forget the login."`
	Renew   bool   `hidden:"" help:"Renew a model's key for a gateway, as standard input says. A launch starts this."`
}

func (c *authCmd) Run(env *Env) error {
	switch {
	case c.Renew:
		return renewKey(env)
	case c.Harness == string(compose.MCP):
		return c.server(env)
	case c.Server != "":
		return notice.Usagef("only mcp takes a server's name").Hinting("git omh auth mcp NAME")
	}
	if c.Harness == "" && (c.Account != "" || c.Use || c.Logout) {
		return notice.Usagef("name the harness").Hinting("git omh auth HARNESS")
	} else if c.Harness == "" {
		return reportLogins(env, nil)
	}
	adapter, err := adapters.Load(env.Home, c.Harness)
	if err != nil {
		return err
	}
	switch store := login.For(env.Home, adapter); {
	case c.Logout:
		err = store.Remove(env.Ctx, c.Account)
	case c.Use:
		err = store.Use(env.Ctx, cmp.Or(c.Account, login.DefaultAccount))
	default:
		err = logIn(env, adapter, cmp.Or(c.Account, login.DefaultAccount))
	}
	if err != nil {
		return err
	}
	return reportLogins(env, []string{c.Harness})
}

func renewKey(env *Env) error {
	var renewer login.Renewer
	if err := json.NewDecoder(env.In).Decode(&renewer); err != nil {
		return err
	}
	return renewer.Serve(env.Ctx, env.Engines)
}

func logIn(env *Env, adapter *adapters.Adapter, account string) error {
	if adapter.Login == nil {
		return notice.Errorf("the adapter of %s describes no login", adapter.Title).
			Hinting("%s", adapter.CredentialHint())
	}
	if err := login.CheckAccount(account); err != nil {
		return err
	}
	secret, err := obtainLogin(env, adapter)
	if err != nil {
		return err
	}
	// The harness may have been left with Ctrl-C, and the login is good all the same.
	env.Ctx = context.WithoutCancel(env.Ctx)
	return login.For(env.Home, adapter).Save(env.Ctx, account, secret)
}

func obtainLogin(env *Env, adapter *adapters.Adapter) ([]byte, error) {
	isToken := adapter.Login.Token != ""
	if isToken && !isTerminal(env.In) {
		piped, err := io.ReadAll(io.LimitReader(env.In, 1<<16))
		if err == nil && len(piped) == 0 {
			err = notice.Errorf("there is no terminal to log in on, and no token on standard input").
				Hinting("run it on a terminal, or pipe a token in")
		}
		if err != nil {
			return nil, err
		}
		return signin.Token(string(piped))
	}
	personal, _, err := workspace.Personal(env.Home)
	if err != nil {
		return nil, err
	}
	if hint := adapter.Login.Hint; hint != "" {
		env.say(bold, hint)
		if err := env.Pause(); err != nil {
			return nil, err
		}
	}
	streams := env.Streams()
	if env.JSON {
		streams.Out = env.Err
	}
	secret, err := signin.Flow{
		Home:     env.Home,
		Engines:  env.Engines,
		Adapter:  adapter,
		Settings: personal,
		Getenv:   os.Getenv,
		Progress: env,
		Streams:  streams,
	}.Run(env.Ctx)
	if err != nil || !isToken {
		return secret, err
	}
	return askToken(env)
}

// askToken reads until an empty line, since a token that was copied from a terminal may be broken in two.
func askToken(env *Env) ([]byte, error) {
	env.say(bold, "paste the token, which is not shown, and press Enter twice")
	fd := int(env.In.Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return nil, err
	}
	defer term.Restore(fd, state) //nolint:errcheck // nothing is left to try
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{env.In, io.Discard}, "")
	for pasted := ""; ; {
		line, err := terminal.ReadPassword("")
		if err != nil {
			return nil, errors.New("nothing was done")
		} else if pasted += line; line == "" {
			return signin.Token(pasted)
		}
	}
}

type loginsReport struct {
	Logins []loginRow `json:"logins"`
	// Servers names the MCP servers that have a login.
	Servers []string `json:"servers"`
}

type loginRow struct {
	Harness string `json:"harness"`
	Account string `json:"account"`
	Current bool   `json:"current"`
	// InPod says that the agent can read the login.
	InPod bool `json:"in_pod"`
}

func reportLogins(env *Env, names []string) error {
	harnesses, err := loadAdapters(env, names)
	if err != nil {
		return err
	}
	r := loginsReport{Logins: []loginRow{}, Servers: []string{}}
	if names == nil {
		r.Servers = append(r.Servers, login.Servers{Home: env.Home}.Names()...)
	}
	for _, adapter := range harnesses {
		index, err := login.For(env.Home, adapter).Read()
		if err != nil {
			return err
		}
		for _, stored := range index.Logins {
			r.Logins = append(
				r.Logins,
				loginRow{
					adapter.Name,
					stored.Account,
					stored.Account == index.Current,
					adapter.Login != nil && adapter.Login.Path != "",
				},
			)
		}
	}
	return env.Report(r)
}

func (r loginsReport) print(p *printer) {
	if len(r.Logins)+len(r.Servers) == 0 {
		p.line("No logins, so launches use the API keys in your environment. Log in with git omh auth HARNESS.")
		return
	}
	var rows [][]string
	for _, stored := range r.Logins {
		rows = append(
			rows,
			[]string{
				stored.Harness,
				stored.Account,
				either(stored.Current, "yes", "no"),
				either(stored.InPod, "the agent's container", "the gateway"),
			},
		)
	}
	for _, server := range r.Servers {
		rows = append(rows, []string{string(compose.MCP), server, "yes", "the gateway"})
	}
	p.table([]string{"HARNESS", "ACCOUNT", "IN USE", "HELD IN"}, rows)
}
