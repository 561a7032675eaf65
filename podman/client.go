// Package podman drives the user's rootless Podman through its API: pods,
// short-lived containers and images. It knows nothing of profiles or git.
//
// It speaks plain HTTP. Podman's own bindings would add to the start of every hook,
// and they repeat a request that fails, which creates a container twice.
package podman

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

// A Client is the pod.Engine of the local Podman. Its zero value is ready to
// use, and connects at its first request.
type Client struct {
	connecting sync.Mutex
	socket     string
	http       *http.Client
	dial       func(context.Context) (net.Conn, error)
	// find and user are set for the Podman of another machine, which has its own socket and its own ids.
	find   func(context.Context) (*Client, error)
	user   string
	tunnel *tunnel
}

var _ pod.Engine = (*Client)(nil)

// Dial reaches the socket through the folder that the pod shares with the host, so it needs no service.
func (c *Client) Dial(ctx context.Context, socket pod.Socket) (net.Conn, error) {
	return unixsock.Dial(ctx, socket.Source)
}

// request is one call of the libpod API.
type request struct {
	// doing completes "Podman can't …" in an error.
	doing  string
	method string
	// path has a %s for name, if there is one.
	path, name string
	query      url.Values
	// body is sent as JSON, and archive as a tar file.
	body    any
	archive []byte
}

// libpod names the newest version of the API that omh is tested on. An older service answers it too.
const libpod = "http://podman/v5.8.2/libpod"

func (r request) address() string {
	address := libpod + strings.Replace(r.path, "%s", url.PathEscape(r.name), 1)
	if len(r.query) == 0 {
		return address
	}
	return address + "?" + r.query.Encode()
}

// call makes a request, and decodes the answer into reply unless that is nil.
func (c *Client) call(ctx context.Context, r request, reply any) error {
	body, err := c.open(ctx, r)
	if err != nil {
		return err
	}
	defer body.Close()
	answer, err := io.ReadAll(body)
	if err != nil {
		return lost(ctx, r.doing, err)
	}
	if reply == nil {
		return nil
	}
	if err := json.Unmarshal(answer, reply); err != nil {
		return refused(r.doing, &apiError{Message: "its answer can't be read: " + err.Error()})
	}
	return nil
}

// open makes a request and returns the body of its successful answer.
func (c *Client) open(ctx context.Context, r request) (io.ReadCloser, error) {
	if err := c.Check(ctx); err != nil {
		return nil, err
	}
	defer trace.Start(ctx, "engine", r.doing)()
	content, header := r.archive, http.Header{"Content-Type": {"application/x-tar"}}
	if r.archive == nil {
		header.Set("Content-Type", "application/json")
	}
	if r.body != nil {
		var err error
		if content, err = json.Marshal(r.body); err != nil {
			return nil, err
		}
	}
	sent, err := http.NewRequestWithContext(ctx, r.method, r.address(), bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	sent.Header = header
	response, err := c.http.Do(sent)
	if err != nil {
		return nil, lost(ctx, r.doing, err)
	}
	if response.StatusCode < http.StatusBadRequest {
		return response.Body, nil
	}
	defer response.Body.Close()
	refusal := &apiError{Status: response.StatusCode, Message: response.Status}
	_ = json.NewDecoder(response.Body).Decode(refusal) // the status line stands in for a body that isn't JSON
	return nil, refused(r.doing, refusal)
}

// apiError is the service's own account of why it refused a request.
type apiError struct {
	Status  int    `json:"-"`
	Cause   string `json:"cause"`
	Message string `json:"message"`
}

func (e *apiError) Error() string { return e.Message }

func (e *apiError) Is(target error) bool {
	return target == pod.ErrNotFound && e.Status == http.StatusNotFound ||
		target == pod.ErrConflict && e.Status == http.StatusConflict
}

func unlessNotFound(err error) error {
	if errors.Is(err, pod.ErrNotFound) {
		return nil
	}
	return err
}

// withLabel filters a listing by "KEY" or "KEY=VALUE".
func withLabel(label string) url.Values {
	return url.Values{"filters": {asJSON(map[string][]string{"label": {label}})}}
}

// asJSON spells a query value, which is only ever made of strings and booleans.
func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// Socket is where the service listens, once the client has connected.
func (c *Client) Socket() string { return c.socket }

// Copies is nil, since the pods mount the host's own files.
func (c *Client) Copies() pod.Copies { return nil }
