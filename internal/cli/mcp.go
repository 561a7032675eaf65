package cli

import (
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/ui/editor"
	"github.com/git-omh/git-omh/internal/workspace"
)

type serveCmd struct {
	Session string `short:"s" placeholder:"NAME" predict:"session" help:"Run commands in this session, making it if there is none. The default is the one that the editor has open, or else the latest."`
}

func (c *serveCmd) Run(env *Env) error {
	if env.Streams().IsTerminal() {
		return notice.Usagef("git omh mcp is a server, which an editor starts").
			Hinting("git omh eject EDITOR . sets that up; git omh config mcp manages your own servers")
	}
	if c.Session != "" {
		if err := session.CheckName(c.Session); err != nil {
			return err
		}
	}
	dir, err := os.Getwd()
	if err != nil {
		return notice.Errorf("the current folder is gone: %w", err).Hinting("start the server in your checkout")
	}
	server := &editor.Server{
		Dir: dir, Session: c.Session, Launcher: env.Launcher,
		Locate: func(dir string) (*workspace.Place, error) {
			return workspace.Locate(env.Ctx, env.Home, env.Engines, dir, env.Notify)
		},
		Ask: func(place *workspace.Place, session, tool, arg string) (string, error) {
			query := graphQueryCmd{Tool: tool, Session: session}
			if session == "" {
				return query.askCheckout(env, place, arg)
			}
			return query.askSession(env, place, arg)
		},
	}
	return server.Serve(env.Ctx, &mcp.IOTransport{Reader: env.In, Writer: env.Out})
}
