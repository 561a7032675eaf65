// Package editor is git omh mcp: the server for an editor that can't run in a pod. It offers the
// code graph, the notes, the handoff block, and a tool that runs a command in a session's pod.
package editor

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/memory"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace"
)

// rootsPatience is how long an editor gets to say which folder it has open.
const rootsPatience = 3 * time.Second

// A Server serves one editor.
type Server struct {
	// Dir is the folder that the editor started it in, and Session the session that the user named, if any.
	Dir, Session string
	// Locate finds the repository of a folder.
	Locate func(dir string) (*workspace.Place, error)
	// Launcher returns a launcher of a harness, whose pod serves for commands too.
	Launcher func(w *workspace.Workspace, harness string) (*launch.Launcher, error)
	// Ask puts a question to the graph of a session, or of the checkout if that is "".
	Ask func(place *workspace.Place, session, tool, arg string) (string, error)

	// place and fault are set once, before any tool is called. With a fault there is no place.
	place *workspace.Place
	fault error
	notes *memory.Store

	// starting guards kept, and lets one call at a time start the pod.
	starting sync.Mutex
	// kept is the session of the first command. Later ones stay there, whatever the user launches meanwhile.
	kept string
}

// Serve answers until the editor leaves. It starts no pod before a tool needs one.
func (s *Server) Serve(ctx context.Context, transport mcp.Transport) error {
	options := &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}}
	server := mcp.NewServer(&mcp.Implementation{Name: base.EditorServer, Version: "1"}, options)
	var equipped sync.Once
	// The tools depend on the repository, which the editor can be asked about only after the handshake.
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(callCtx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if client, ok := request.GetSession().(*mcp.ServerSession); ok && strings.HasPrefix(method, "tools/") {
				equipped.Do(func() { s.fault = s.equip(ctx, server, client) })
			}
			return next(callCtx, method, request)
		}
	})
	err := server.Run(ctx, transport)
	if s.notes != nil {
		s.notes.Close()
	}
	return err
}

// equip adds the tools of the features that are on. run is there in any case, to say what is wrong.
func (s *Server) equip(ctx context.Context, server *mcp.Server, client *mcp.ServerSession) error {
	addTool(server, runTool(), s.run)
	place, err := s.findProject(ctx, client)
	if err != nil {
		return err
	}
	w, err := place.Resolve(ctx)
	if err != nil {
		return err
	}
	s.place = place
	if w.Profile.Has("handoff") {
		addTool(server, handoffTool(), s.handoff)
	}
	if w.Profile.Has("memory") {
		if err := s.openNotes(server); err != nil {
			return err
		}
	}
	if !w.Profile.Has("codegraph") {
		return nil
	}
	return graph.Relay(ctx, server, func(tool, arg string) (string, error) {
		text, err := s.Ask(place, s.chosen(), tool, arg)
		if errors.Is(err, session.ErrNoSession) {
			return s.Ask(place, "", tool, arg) // the first command makes it, from the checkout
		}
		return text, err
	})
}

// chosen is the session that the user has named, or whose worktree the editor has open.
func (s *Server) chosen() string { return cmp.Or(s.Session, s.place.Inside) }

func (s *Server) openNotes(server *mcp.Server) (err error) {
	if err := s.place.Home.Prepare(); err != nil {
		return err
	}
	options := s.place.Notes()
	options.Session = s.chosen()
	if s.notes, err = memory.Open(options); err != nil {
		return err
	}
	memory.AddTools(server, s.notes)
	return nil
}

// findProject turns to the editor's roots, since some editors start their servers in no project's folder.
func (s *Server) findProject(ctx context.Context, client *mcp.ServerSession) (*workspace.Place, error) {
	place, err := s.Locate(s.Dir)
	if !workspace.OutsideRepository(err) {
		return place, err
	}
	ctx, cancel := context.WithTimeout(ctx, rootsPatience)
	defer cancel()
	//nolint:staticcheck // editors still speak the revisions that have roots
	if listed, err := client.ListRoots(ctx, nil); err == nil {
		for _, root := range listed.Roots {
			folder, err := url.Parse(root.URI)
			if err != nil || folder.Scheme != "file" {
				continue
			}
			if place, err := s.Locate(folder.Path); err == nil {
				return place, nil
			}
		}
	}
	return nil, notice.Errorf("the editor started git omh mcp in %s, which is in no repository, and named none", s.Dir).
		Hinting("ask the user to make the server's command: git -C FOLDER omh mcp")
}

// An answer is a tool's text, and whether what it did has failed.
type answer struct {
	text   string
	failed bool
}

func addTool[In any](server *mcp.Server, tool *mcp.Tool, do func(context.Context, In) (answer, error)) {
	mcp.AddTool(server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		a, err := do(ctx, in)
		if err != nil {
			a = answer{strings.TrimSpace(err.Error() + "\n" + notice.HintOf(err)), true}
		}
		text := &mcp.TextContent{Text: strings.ToValidUTF8(a.text, "\uFFFD")}
		return &mcp.CallToolResult{Content: []mcp.Content{text}, IsError: a.failed}, nil, nil
	})
}
