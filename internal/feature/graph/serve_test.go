package graph_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/graphtest"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
)

func TestTheServerDoesNotWaitForIndexing(t *testing.T) {
	places := graphtest.New(t, shop)
	// While the overlay is locked, indexing can't finish.
	unlock, err := atomicfile.Lock(t.Context(), filepath.Join(places.Overlay, "lock"))
	must(t, err)
	near, far := mcp.NewInMemoryTransports()
	pod := live(t, places)
	go graph.Serve(t.Context(), pod, far) //nolint:errcheck // a failure shows in the client's calls
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	must(t, err)
	defer session.Close()

	listed, err := session.ListTools(t.Context(), nil)
	must(t, err)
	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
	}
	want := []string{
		"detect_changes",
		"get_architecture",
		"get_code_snippet",
		"index_repository",
		"query_graph",
		"search_graph",
		"trace_path",
	}
	if !slices.Equal(names, want) {
		t.Errorf("tools are %v", names)
	}

	trace := func() (text string, failed bool) {
		result, err := session.CallTool(t.Context(),
			&mcp.CallToolParams{Name: "trace_path", Arguments: map[string]string{"symbol": "tax"}})
		must(t, err)
		return result.Content[0].(*mcp.TextContent).Text, result.IsError
	}
	text, failed := trace()
	holds(t, text, "still being indexed")
	if !failed {
		t.Error("an answer that is not one must be marked as an error")
	}
	unlock()
	text, _ = trace()
	same(t, text, ask(t, pod, "trace_path", "tax"))
}
