package graph

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Relay adds the tools to another server. ask answers each call, given what Query takes.
func Relay(ctx context.Context, server *mcp.Server, ask func(tool, arg string) (string, error)) error {
	definitions, err := definitions(ctx)
	if err != nil {
		return fmt.Errorf("list the graph's tools: %w", err)
	}
	for _, definition := range definitions {
		server.AddTool(definition, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			arg := string(call.Params.Arguments)
			if arg == "{}" || arg == "null" {
				arg = ""
			}
			return result(ask(definition.Name, arg)), nil
		})
	}
	return nil
}

// definitions asks a server for them, since only the SDK derives a schema from a tool's arguments.
func definitions(ctx context.Context) ([]*mcp.Tool, error) {
	server := mcp.NewServer(&mcp.Implementation{Name: "codegraph"}, nil)
	for _, t := range tools() {
		t.register(ctx, server, nil)
	}
	near, far := mcp.NewInMemoryTransports()
	if _, err := server.Connect(ctx, far, nil); err != nil {
		return nil, err
	}
	client, err := mcp.NewClient(&mcp.Implementation{Name: "relay"}, nil).Connect(ctx, near, nil)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	listed, err := client.ListTools(ctx, nil)
	if err != nil {
		return nil, err
	}
	return listed.Tools, nil
}
