package gateway

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/git-omh/git-omh/internal/pod/policy"
)

// largestGreeting is how much an SSE server may send before it has named its address for messages.
const largestGreeting = 64 << 10

// inbox returns the address behind a path that openInbox made up, or nil.
func (g *gateway) inbox(r *http.Request) *url.URL {
	if r.Method != http.MethodPost {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.inboxes[r.URL.EscapedPath()]
}

// openInbox reads the event with which an SSE server names its address for messages, and gives the
// client a path of the route in its place. That path leads there until ctx ends, and so the
// agent can post with the server's credentials to no address but the one that the server named.
func (g *gateway) openInbox(ctx context.Context, route *policy.CheckedRoute, reply *http.Response) error {
	limited := &io.LimitedReader{R: reply.Body, N: largestGreeting}
	stream := bufio.NewReader(limited)
	named, err := readEndpoint(stream)
	if err != nil {
		return fmt.Errorf("it named no address for messages, as an SSE server does: %w", err)
	}
	address, err := reply.Request.URL.Parse(named)
	if err != nil || !sameOrigin(route, address) {
		return errors.New("it wants its messages at another origin, and a key goes only to its own")
	}
	path := policy.RoutePrefix + url.PathEscape(route.Name) + "/" + rand.Text()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inboxes[path] = address
	context.AfterFunc(ctx, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.inboxes, path)
	})

	limited.N = 0 // what stream holds already is all that is left to take from it
	greeting := strings.NewReader("event: endpoint\ndata: " + path + "\n\n")
	reply.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(greeting, stream, reply.Body), reply.Body}
	return nil
}

// readEndpoint returns the data of the first event named endpoint, and reads no further.
func readEndpoint(stream *bufio.Reader) (string, error) {
	var event, data string
	for {
		line, err := stream.ReadString('\n')
		if err != nil {
			return "", err
		}
		line = strings.TrimRight(line, "\r\n")
		field, value, _ := strings.Cut(line, ":")
		switch {
		case line == "" && event == "endpoint":
			return data, nil
		case line == "":
			event, data = "", ""
		case field == "event":
			event = strings.TrimSpace(value)
		case field == "data":
			data = strings.TrimSpace(value)
		}
	}
}
