package memory

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/internal/feature/memory/notekey"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// Environ spells options as the environment that Main reads.
func (o Options) Environ() []string {
	return []string{
		"OMH_MEMORY_DIR=" + o.Dir, "OMH_MEMORY_TEAM=" + o.Team, "OMH_MEMORY_CONFIG=" + o.Config,
		"OMH_PROJECT=" + o.Project, "OMH_SESSION=" + o.Session,
	}
}

// Main serves the store over MCP on standard input and output.
func Main(args []string) int {
	options := Options{
		Dir:     paths.Getenv("OMH_MEMORY_DIR"),
		Team:    paths.Getenv("OMH_MEMORY_TEAM"),
		Config:  paths.Getenv("OMH_MEMORY_CONFIG"),
		Project: paths.Getenv("OMH_PROJECT"),
		Session: paths.Getenv("OMH_SESSION"),
	}
	if len(args) > 0 || options.Dir == "" || options.Project == "" {
		fmt.Fprintln(os.Stderr, "omh: memory takes no arguments, and needs OMH_MEMORY_DIR and OMH_PROJECT")
		return 2
	}
	if err := serve(options); err != nil {
		fmt.Fprintln(os.Stderr, "omh: memory:", withHint(err))
		return 1
	}
	return 0
}

func serve(options Options) error {
	store, err := Open(options)
	if err != nil {
		return err
	}
	defer store.Close()
	go store.Recall("", 0) // builds the index while the harness is still starting
	return newServer(store).Run(context.Background(), &mcp.StdioTransport{})
}

type rememberInput struct {
	Key   string   `json:"key"`
	Text  string   `json:"text" jsonschema:"the note, in Markdown"`
	Files []string `json:"files,omitempty" jsonschema:"project files that it depends on; it goes stale when they change"`
}

type recallInput struct {
	Query string `json:"query,omitempty" jsonschema:"words or a key; leave out for the newest notes"`
	Limit int    `json:"limit,omitempty" jsonschema:"5 by default, at most 20"`
}

type forgetInput struct {
	Key string `json:"key"`
}

const (
	defaultLimit = 5
	maxLimit     = 20
)

func newServer(store *Store) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "memory", Version: strconv.Itoa(notekey.FormatVersion)}, nil)
	AddTools(server, store)
	return server
}

// AddTools gives a server the tools that use the store.
func AddTools(server *mcp.Server, store *Store) {
	addTool(server, store.remember, &mcp.Tool{
		Name:        "remember",
		Description: "Save a note for later sessions in this repository. The same key updates its note. Keys: " + store.config.Describe() + ".",
	})
	addTool(server, store.recall, &mcp.Tool{
		Name:        "recall",
		Description: "Search the notes of earlier sessions and of the team, best match first. Check a STALE note before you rely on it.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	})
	addTool(server, store.forget,
		&mcp.Tool{Name: "forget", Description: "Delete a note that is wrong. Team notes are read-only."})
}

func addTool[In any](server *mcp.Server, answer func(In) (string, error), tool *mcp.Tool) {
	mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		text, err := answer(in)
		if err != nil {
			text = withHint(err)
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: err != nil}, nil, nil
	})
}

func withHint(err error) string {
	if hint := notice.HintOf(err); hint != "" {
		return err.Error() + "; " + hint
	}
	return err.Error()
}

func (s *Store) remember(in rememberInput) (string, error) {
	note, err := s.Remember(in.Key, in.Text, in.Files)
	if secrets := strings.Count(note.Text, redact.Mask) - strings.Count(in.Text, redact.Mask); secrets > 0 {
		return fmt.Sprintf("Saved %s, with %s redacted.", note.Key, notice.Count(secrets, "secret")), err
	}
	return "Saved " + note.Key + ".", err
}

func (s *Store) recall(in recallInput) (string, error) {
	return render(s.Recall(in.Query, min(cmp.Or(max(in.Limit, 0), defaultLimit), maxLimit))), nil
}

func (s *Store) forget(in forgetInput) (string, error) {
	return "Forgot " + in.Key + ".", s.Forget(in.Key)
}
