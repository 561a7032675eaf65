package cli

import (
	"bufio"
	"cmp"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/launch/login/oauth"
	"github.com/git-omh/git-omh/internal/notice"
)

func (c *authCmd) server(env *Env) error {
	if c.Server == "" || c.Account != "" || c.Use {
		return notice.Usagef("auth mcp takes a server's name, and no account").
			Hinting("git omh auth mcp NAME; git omh config mcp lists the servers")
	}
	logins := login.Servers{Home: env.Home}
	var err error
	if c.Logout {
		err = logins.Remove(env.Ctx, c.Server)
	} else {
		err = logInToServer(env, logins, c.Server)
	}
	if err != nil {
		return err
	}
	return reportLogins(env, nil)
}

func logInToServer(env *Env, logins login.Servers, name string) error {
	server, err := remoteServer(env, name)
	if err != nil {
		return err
	}
	if err := env.Home.Prepare(); err != nil {
		return err
	}
	pasted := make(chan string, 1)
	visit := func(address string) {
		env.say(bold, "log in to "+name+" at "+address)
		env.hint("if your browser is on another machine, paste here the address at which it ends up")
		openBrowser(address)
		go readLine(env.In, pasted)
	}
	granted, err := oauth.Flow{Server: server, Visit: visit, Pasted: pasted}.Run(env.Ctx)
	if err != nil {
		return err
	}
	return logins.Dir(server).Save(env.Ctx, granted)
}

// remoteServer returns a server that can have a login, with its variables filled in.
func remoteServer(env *Env, name string) (compose.Server, error) {
	all, err := compose.ReadServers(env.Home)
	if err != nil {
		return compose.Server{}, err
	}
	server, found := all[name]
	server.Name, server.URL = name, strings.TrimSpace(server.URL)
	// The profile has it as a launch does, and has those of plugins too.
	if _, profile, _ := env.resolveHere(); profile != nil {
		if at := slices.IndexFunc(profile.Servers, func(s compose.Server) bool { return s.Name == name }); at >= 0 {
			server, found = profile.Servers[at], true
		}
	}
	expansion := login.Expansion{Getenv: os.Getenv}
	server = expansion.Server(server)
	server.OAuth.ClientID = expansion.Of("", server.OAuth.ClientID)
	server.OAuth.ClientSecret = expansion.Of("", server.OAuth.ClientSecret)
	switch {
	case !found:
		return server, notice.Errorf("there is no server named %s", name).Hinting("git omh config mcp lists them")
	case server.URL == "":
		return server, notice.Errorf("the server %s is a local program, and has no login", name).
			Hinting("give it its key in env, with git omh config edit mcp")
	case !login.TakesLogin(server):
		return server, notice.Errorf("the server %s has an Authorization header, which a login would replace", name).
			Hinting("remove it with git omh config edit mcp")
	case expansion.Unset != nil:
		return server, notice.Errorf("the server %s needs %s from your environment", name, expansion.Unset[0]).
			Hinting("export %s=…", expansion.Unset[0])
	}
	return server, nil
}

// readLine sends the first line that isn't blank, if one comes.
func readLine(in *os.File, to chan<- string) {
	for lines := bufio.NewScanner(in); lines.Scan(); {
		if strings.TrimSpace(lines.Text()) != "" {
			to <- lines.Text()
			return
		}
	}
}

// openBrowser tries the user's browser. The address has been printed, so a failure needs no word.
func openBrowser(address string) {
	opener := ""
	if runtime.GOOS == "darwin" {
		opener = "open"
	} else if os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "" {
		opener = "xdg-open"
	}
	cmd := exec.Command(cmp.Or(os.Getenv("BROWSER"), opener), address)
	if cmd.Start() == nil {
		go cmd.Wait() //nolint:errcheck // a browser may run for days
	}
}
