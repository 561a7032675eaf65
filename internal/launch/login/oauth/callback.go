package oauth

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"github.com/git-omh/git-omh/internal/notice"
)

// A callback is the page on the host's loopback to which the login service sends the browser back.
type callback struct {
	address  string
	listener net.Listener
}

func listen(port uint16) (*callback, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, notice.Errorf("can't listen for the browser: %w", err).
			Hinting("stop what has that port, or change the server's callbackPort")
	}
	address := fmt.Sprintf("http://%s/callback", listener.Addr())
	if port != 0 {
		// A client that was registered by hand has this spelling, which other MCP clients use.
		address = fmt.Sprintf("http://localhost:%d/callback", port)
	}
	return &callback{address, listener}, nil
}

func (c *callback) close() { c.listener.Close() }

// await returns the first answer that has this login's state. Any web page can send a browser
// to loopback, so other requests are turned away, and don't end the wait.
func (c *callback) await(ctx context.Context, state string, pasted <-chan string) (*auth.AuthorizationResult, error) {
	answers := make(chan url.Values, 1)
	page := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the login that git omh is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "git omh has the answer. You can close this page and go back to your terminal.")
		select {
		case answers <- r.URL.Query():
		default:
		}
	}
	server := &http.Server{Handler: http.HandlerFunc(page), ReadHeaderTimeout: time.Minute}
	go server.Serve(c.listener) //nolint:errcheck // it ends with Shutdown
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(ctx) // lets the page reach the browser
	}()

	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case answer := <-answers:
			return resultOf(answer)
		case line := <-pasted:
			address, err := url.Parse(strings.TrimSpace(line))
			if err != nil || address.Query().Get("state") != state {
				return nil, notice.Errorf("that is not the address at which this login ended").
					Hinting("try again, and paste all of the address that starts with %s", c.address)
			}
			return resultOf(address.Query())
		}
	}
}

func resultOf(answer url.Values) (*auth.AuthorizationResult, error) {
	if answer.Get("code") == "" {
		reason := cmp.Or(answer.Get("error_description"), answer.Get("error"), "it gave no code")
		return nil, notice.Errorf("the login was refused: %.200s", reason).Hinting("nothing has changed")
	}
	return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
}
