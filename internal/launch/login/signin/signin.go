// Package signin runs a harness's own login, in a pod that holds nothing else and can reach only the login's hosts.
package signin

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/doctor/scratch"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// A Flow is one login.
type Flow struct {
	Home    home.Home
	Engines pod.Engines
	Adapter *adapters.Adapter
	// Settings are the personal ones: no repository has a say in a login.
	Settings *settings.Settings
	// Getenv gives the user's proxy.
	Getenv   func(string) string
	Progress scratch.Progress
	Streams  client.Streams
}

// Run lets the user log in, and returns the file that the harness wrote. A harness that prints a token leaves none.
func (f Flow) Run(ctx context.Context) (secret []byte, err error) {
	spec := f.Adapter.Login
	place, err := scratch.New(ctx, f.Home, f.Engines, pod.Local, f.Adapter.LoggedIn(), nil, f.Progress)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, place.Close(ctx)) }()
	own := f.Settings.Harness[f.Adapter.Name]
	own.Args = nil // they are meant for a session
	place.Settings.Harness = map[string]settings.Harness{f.Adapter.Name: own}
	place.Settings.BaseImage = f.Settings.BaseImage
	place.Settings.Providers = f.Settings.Providers
	place.Settings.ForwardPorts = f.Settings.ForwardPorts
	place.Settings.AllowHosts = spec.Hosts
	place.Profile = &compose.Profile{}
	place.Getenv = login.With(login.NoAccount, f.Getenv)

	started, err := place.Start(ctx, f.Streams.IsTerminal(), spec.Args...)
	if err != nil {
		return nil, err
	}
	defer started.Close()
	// From here on an interrupt is the harness's to handle.
	exit, err := started.Run(context.WithoutCancel(ctx), f.Streams)
	if err != nil {
		return nil, err
	}
	if spec.Path != "" {
		// A harness that logs in from its interface may be left in any way, so the file decides.
		secret, _ = started.Session.AgentHome().Read(strings.TrimPrefix(spec.Path, "~/"), textfile.MaxSize)
	}
	if spec.Path == "" && exit != 0 || spec.Path != "" && len(bytes.Trim(secret, "{} \n")) == 0 {
		return nil, notice.Errorf("%s ended with status %d, and no login", f.Adapter.Title, exit).
			Hinting("nothing has changed; try again with git omh auth %s", f.Adapter.Name)
	}
	return secret, nil
}

// Token tidies a token that was pasted, perhaps from several lines of a terminal.
func Token(pasted string) ([]byte, error) {
	token := strings.Join(strings.Fields(pasted), "")
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r < '!' || r > '~' }) {
		return nil, notice.Errorf("that is not a token").Hinting("give only the token, and nothing around it")
	}
	return []byte(token), nil
}
