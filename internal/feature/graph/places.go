// Package graph is the codegraph feature: it keeps an index of a project's code
// up to date, and answers questions from it over MCP and on the command line.
package graph

import "github.com/git-omh/git-omh/internal/pod/paths"

// The variables through which a container learns its Places.
const (
	EnvProject = "OMH_GRAPH_PROJECT"
	EnvShared  = "OMH_GRAPH_SHARED"
	EnvOverlay = "OMH_GRAPH_OVERLAY"
	EnvASTGrep = "OMH_AST_GREP"
)

// Places says where things are. The top layer, which is Overlay if that is set
// and otherwise Shared, is the only one that is ever written.
type Places struct {
	// Project is the worktree, or for the indexer the checkout.
	Project string
	// Shared is the repository's layer of the index.
	Shared string
	// Overlay is the session's own layer.
	Overlay string
	// ASTGrep is the parser's program.
	ASTGrep string
}

func placesFromEnv() Places {
	return Places{paths.Getenv(EnvProject), paths.Getenv(EnvShared), paths.Getenv(EnvOverlay), paths.Getenv(EnvASTGrep)}
}

// Env returns the places as the environment of a container.
func (p Places) Env() []string {
	return []string{
		EnvProject + "=" + p.Project,
		EnvShared + "=" + p.Shared,
		EnvOverlay + "=" + p.Overlay,
		EnvASTGrep + "=" + p.ASTGrep,
	}
}

func (p Places) top() string {
	if p.Overlay != "" {
		return p.Overlay
	}
	return p.Shared
}
