package doctor

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// singer is a remote MCP server whose one tool sings a song. With none, it sings what the gateway put in a header.
func singer(song string, sse bool) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "singer", Version: "1"}, nil)
	noInput := json.RawMessage(`{"type": "object", "properties": {}}`)
	tool := &mcp.Tool{Name: "sing", Description: "Sings.", InputSchema: noInput}
	server.AddTool(tool, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		text := song
		if text == "" {
			text = call.Extra.Header.Get(songHeader)
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
	})
	serve := func(*http.Request) *mcp.Server { return server }
	if sse {
		return mcp.NewSSEHandler(serve, nil)
	}
	return mcp.NewStreamableHTTPHandler(serve, &mcp.StreamableHTTPOptions{Stateless: true})
}
