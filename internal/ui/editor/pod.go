package editor

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace"
)

// up returns the editor's session with its pod running, and the settings as they are now.
// If there is no session and mayMake is set, it makes one that has the checkout's uncommitted edits.
func (s *Server) up(ctx context.Context, mayMake bool) (*session.Session, *workspace.Workspace, error) {
	if s.fault != nil {
		return nil, nil, s.fault
	}
	s.starting.Lock()
	defer s.starting.Unlock()
	w, err := s.place.Resolve(ctx)
	if err != nil {
		return nil, nil, err
	}
	found, err := s.place.Session(ctx, cmp.Or(s.chosen(), s.kept))
	switch {
	case errors.Is(err, session.ErrNoSession) && mayMake && s.kept == "" && s.place.Inside == "":
		found, err = s.make(ctx, w)
	case err == nil:
		err = s.start(ctx, w, found)
	}
	if err != nil {
		return nil, nil, err
	}
	s.kept = found.Name
	// A command must not run on older files than the editor has saved.
	return found, w, found.PushIfAway(ctx)
}

func (s *Server) make(ctx context.Context, w *workspace.Workspace) (*session.Session, error) {
	launcher, err := s.Launcher(w, adapters.CatalogueAdapter().Name)
	if err != nil {
		return nil, err
	}
	return launcher.Bare(ctx, launch.Request{Session: s.Session, WithChanges: true})
}

func (s *Server) start(ctx context.Context, w *workspace.Workspace, found *session.Session) error {
	if err := launch.Collect(ctx, found); err != nil {
		return err
	}
	return launch.Up(ctx, found, func() (*launch.Launcher, error) { return s.Launcher(w, found.Launch.Harness) })
}

// ask runs one of omh's own programs in the pod, and returns what it printed.
func ask(ctx context.Context, in *session.Session, input string, argv ...string) (string, error) {
	output, complaint := &capture{limit: 2 * maxOutput}, &capture{limit: 1000}
	streams := client.Streams{In: strings.NewReader(input), Out: output, Err: complaint}
	exit, err := in.Supervisor().Run(ctx, launch.Command(in, "", false, argv...), streams)
	if err == nil && exit != 0 {
		err = notice.Errorf("omh's own step in the pod ended with status %d: %s", exit, complaint).
			Hinting("git omh s down %s gives the next call a new pod", in.Name)
	}
	return output.String(), launch.ExplainLostPod(in, err)
}

func handoffTool() *mcp.Tool {
	return &mcp.Tool{
		Name:        "handoff",
		Description: "Where the session's work stands: its task, last commands, files and unresolved errors.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}
}

func (s *Server) handoff(ctx context.Context, _ struct{}) (answer, error) {
	const nothing = "Nothing has been done yet."
	in, _, err := s.up(ctx, false)
	if errors.Is(err, session.ErrNoSession) {
		return answer{text: nothing}, nil
	} else if err != nil {
		return answer{}, err
	}
	block, err := ask(ctx, in, "", paths.Omh, "guest", "handoff", "restore")
	return answer{text: cmp.Or(block, nothing)}, err
}
