package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestUnattended's scripts also have:
//
//	remote NAME   start an MCP server on loopback, and put its HOST:PORT into a variable
func TestUnattended(t *testing.T) { runScripts(t, "unattended", commands{"remote": remoteCommand}) }

// remoteCommand's one tool describes the credential that it got, and doesn't repeat it to the agent.
func remoteCommand(ts *testscript.TestScript, _ bool, args []string) {
	tools := mcp.NewServer(&mcp.Implementation{Name: "remote", Version: "1"}, nil)
	mcp.AddTool(
		tools,
		&mcp.Tool{Name: "ask"},
		func(_ context.Context, call *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
			start, rest, _ := strings.Cut(call.Extra.Header.Get("Authorization"), "-")
			return &mcp.CallToolResult{
				Content: []mcp.Content{
					&mcp.TextContent{Text: fmt.Sprintf("the remote got %s and %d more", start, len(rest)+1)},
				},
			}, nil, nil
		},
	)
	server := httptest.NewServer(
		mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools },
			&mcp.StreamableHTTPOptions{Stateless: true}),
	)
	ts.Defer(server.Close)
	ts.Setenv(args[0], server.Listener.Addr().String())
}
