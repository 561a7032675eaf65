package cli

import (
	"cmp"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/indexer"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace"
)

type graphQueryCmd struct {
	Tool    string   `arg:"" enum:"get_architecture,search_graph,get_code_snippet,trace_path,query_graph,detect_changes,index_repository" help:"One of ${enum}."`
	Arg     []string `arg:"" optional:"" help:"The tool's first argument, or all of them as a JSON object."`
	Session string   `short:"s" placeholder:"NAME" predict:"session" help:"Ask about this session's worktree, and not the checkout."`
}

type answerReport struct {
	Tool   string `json:"tool"`
	Answer string `json:"answer"`
}

func (c *graphQueryCmd) Run(env *Env) error {
	place, err := env.Place()
	if err != nil {
		return err
	}
	ask := c.askCheckout
	if cmp.Or(c.Session, place.Inside) != "" {
		ask = c.askSession
	}
	answer, err := ask(env, place, strings.Join(c.Arg, " "))
	if err != nil {
		return err
	}
	return env.Report(answerReport{c.Tool, answer})
}

func (c *graphQueryCmd) askCheckout(env *Env, place *workspace.Place, arg string) (string, error) {
	x, err := indexOrKeep(env, place)
	switch {
	case err != nil:
		return "", err
	case c.Tool == "detect_changes":
		return x.Ask(env.Ctx, c.Tool, cmp.Or(arg, "HEAD"))
	}
	return graph.Query(env.Ctx, graph.Stored{Places: indexer.OfCheckout(place.Sessions)}, c.Tool, arg)
}

// askSession asks the pod if it is up, since the agent may be in the middle of a turn.
func (c *graphQueryCmd) askSession(env *Env, place *workspace.Place, arg string) (string, error) {
	s, err := place.Session(env.Ctx, c.Session)
	if err != nil {
		return "", err
	}
	_, down := s.Supervisor().Status(env.Ctx)
	// A pod that has a copy of the graph keeps its own updates, and the pages read the host's.
	if down != nil || c.Tool == "detect_changes" && s.IsCopied() {
		err = catchUp(env, place, s)
	} else if c.Tool == "detect_changes" {
		_, err = indexer.Prepare(env.Ctx, s)
	}
	if err != nil {
		env.Notify(notice.New("index-stale", "the graph of %s lacks its latest changes: %v", s.Name, err).
			Hinting("%s", notice.HintOf(err)))
	}
	if down != nil {
		return graph.Query(env.Ctx, graph.Stored{Places: indexer.OfSession(s)}, c.Tool, arg)
	}
	var answer, complaint strings.Builder
	command := launch.Command(s, "", false, paths.Omh, "guest", "graph", "query", c.Tool, arg)
	exit, err := s.Supervisor().Run(env.Ctx, command, client.Streams{Out: &answer, Err: &complaint})
	if err != nil {
		return "", err
	}
	return answer.String(), indexer.GuestError(exit, complaint.String())
}

// catchUp brings a session's stored graph up to date with its files. It starts a container only if it must.
func catchUp(env *Env, place *workspace.Place, s *session.Session) error {
	behind, err := indexer.Prepare(env.Ctx, s)
	if err != nil || !behind {
		return err
	}
	x, _, err := indexCheckout(env, place)
	if err != nil {
		return err
	}
	return x.CatchUp(env.Ctx, s)
}

func (r answerReport) print(p *printer) { p.text(strings.TrimRight(r.Answer, "\n") + "\n") }
