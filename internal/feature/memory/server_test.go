package memory

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The test binary doubles as the server, so that Main is tested over real pipes.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		os.Exit(Main(os.Args[2:]))
	}
	os.Exit(m.Run())
}

func TestToolsOverStdio(t *testing.T) {
	options := newOptions(t)
	binary, err := os.Executable()
	must(t, err)
	server := exec.Command(binary, "serve")
	server.Env = options.Environ()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	must(t, err)

	expect := func(tool string, input any, fails bool, want string) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: input})
		must(t, err)
		if text := result.Content[0].(*mcp.TextContent).Text; result.IsError != fails || !strings.Contains(text, want) {
			t.Errorf("%s gave %q (error: %v), want %q", tool, text, result.IsError, want)
		}
	}
	source := filepath.Join(options.Project, "db.go")
	put(t, source, "1")
	expect("remember", rememberInput{"howto/db", "DB_PASSWORD=open" + "sesame make db", []string{"db.go"}}, false,
		"with 1 secret redacted")
	expect("remember", rememberInput{Key: "db", Text: "text"}, true, "use one of: decision/{topic}")
	put(t, source, "2")
	expect("recall", recallInput{Query: "db"}, false, "STALE: db.go has changed)\nDB_PASSWORD=[redacted] make db")
	expect("forget", forgetInput{"howto/db"}, false, "Forgot howto/db.")
	expect("forget", forgetInput{"howto/db"}, true, "no note has the key")
	expect("recall", recallInput{}, false, "No note matches.")
	must(t, session.Close())
}

func TestAnAnswerIsBoundedAndSaysSo(t *testing.T) {
	store := open(t, newOptions(t))
	for i := range 30 {
		remember(t, store, fmt.Sprint("fact/", i), strings.Repeat("word ", 600))
	}
	answer, _ := store.recall(recallInput{Query: "word", Limit: 1_000})
	if len(answer) > maxAnswer || !strings.HasSuffix(answer, "27 more not shown; narrow the query.") {
		t.Errorf("%d bytes, ending in %q", len(answer), answer[len(answer)-50:])
	}
}
