package mcpbridge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/internal/pod/policy"
)

// bridgeSSE carries messages between a harness and the SSE server behind one of the gateway's routes.
func bridgeSSE(ctx context.Context, address string, harness mcp.Transport) error {
	near, err := harness.Connect(ctx)
	if err != nil {
		return err
	}
	defer near.Close()
	server := &mcp.SSEClientTransport{Endpoint: address, HTTPClient: &http.Client{Transport: explaining{}}}
	far, err := server.Connect(ctx)
	if err != nil {
		return err
	}
	defer far.Close()

	ended := make(chan error, 2)
	go func() { ended <- toServer(ctx, near, far) }()
	go func() { ended <- toHarness(ctx, near, far) }()
	return <-ended
}

// toServer answers a request that the server wouldn't take with an error, since the harness would wait for ever.
func toServer(ctx context.Context, harness, server mcp.Connection) error {
	for {
		message, err := harness.Read(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		failure := server.Write(ctx, message)
		request, isRequest := message.(*jsonrpc.Request)
		if failure == nil || !isRequest || !request.IsCall() {
			continue
		}
		refusal := &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: failure.Error()}
		if err := harness.Write(ctx, &jsonrpc.Response{ID: request.ID, Error: refusal}); err != nil {
			return err
		}
	}
}

func toHarness(ctx context.Context, harness, server mcp.Connection) error {
	for {
		message, err := server.Read(ctx)
		if err != nil {
			return fmt.Errorf("the server's stream has ended: %w", err)
		}
		if err := harness.Write(ctx, message); err != nil {
			return err
		}
	}
}

// explaining turns the gateway's own answers into errors, whose text the SDK would leave out.
type explaining struct{}

func (explaining) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || reply.Header.Get(policy.RefusedHeader) == "" && reply.StatusCode != http.StatusBadGateway {
		return reply, err
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(reply.Body, 1000)) // a part is better than none
	return nil, errors.New(string(text))
}
