package podman

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/git-omh/git-omh/internal/notice"
)

const (
	oldestVersion   = "4.3"
	greetingTimeout = 30 * time.Second
)

// Check connects, unless the client has already.
func (c *Client) Check(ctx context.Context) error {
	c.connecting.Lock()
	defer c.connecting.Unlock()
	if c.http != nil {
		return nil
	}
	find := c.find
	if find == nil {
		find = Connect
	}
	connected, err := find(ctx)
	if err != nil {
		return err
	}
	c.socket, c.http, c.dial = connected.socket, connected.http, connected.dial
	c.tunnel = connected.tunnel
	return nil
}

// Connect reaches the service that CONTAINER_HOST names, or else the user's
// own. If none answers it starts one, which exits by itself when it is idle and
// is started again when the client next needs it.
func Connect(ctx context.Context) (*Client, error) {
	if os.Geteuid() == 0 {
		return nil, notice.Errorf(
			"omh doesn't run pods as root: they are rootless, " +
				"so that an agent that gets out of its container has no more than an ordinary user's rights").
			Hinting("run it as your own user, without sudo; to make one: useradd --create-home NAME")
	}
	if uri := os.Getenv("CONTAINER_HOST"); uri != "" {
		return connectNamed(ctx, uri)
	}
	service, err := findService()
	if err != nil {
		return nil, err
	}
	conn, err := service.dial(ctx)
	if err != nil {
		return nil, err
	}
	return greet(ctx, conn, conn.RemoteAddr().String(), service.dial)
}

func connectNamed(ctx context.Context, uri string) (*Client, error) {
	path, local := strings.CutPrefix(uri, "unix://")
	if !local {
		return nil, notice.Errorf("CONTAINER_HOST is not a unix socket, and a pod mounts this machine's files").
			Hinting("unset CONTAINER_HOST; for another machine, git omh config set engines.NAME.podman ssh://HOST")
	}
	dial := func(ctx context.Context) (net.Conn, error) { return dialSocket(ctx, path) }
	conn, err := dial(ctx)
	if err != nil {
		return nil, notice.Errorf("no Podman answers at CONTAINER_HOST: %w", err).
			Hinting("start that service, or unset CONTAINER_HOST and omh starts its own")
	}
	return greet(ctx, conn, path, dial)
}

// greet checks the version of the service that probe reached. Later connections come from dial.
func greet(
	ctx context.Context, probe net.Conn, path string, dial func(context.Context) (net.Conn, error),
) (*Client, error) {
	version, err := askVersion(ctx, probe)
	if err != nil {
		return nil, lost(ctx, "report its version", err)
	}
	if semver.Compare("v"+version, "v"+oldestVersion) < 0 {
		return nil, tooOld(version)
	}
	// A kept connection would hold the service open, or be found dead after it has exited.
	transport := &http.Transport{
		DialContext:        func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
		DisableKeepAlives:  true,
		DisableCompression: true,
	}
	return &Client{socket: path, http: &http.Client{Transport: transport}, dial: dial}, nil
}

// askVersion pings the service, and closes the connection.
func askVersion(ctx context.Context, conn net.Conn) (string, error) {
	defer conn.Close()
	greeting, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	defer context.AfterFunc(greeting, func() { conn.Close() })()
	if _, err := io.WriteString(conn, "GET /libpod/_ping HTTP/1.0\r\n\r\n"); err != nil {
		return "", err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return "", cmp.Or(greeting.Err(), err)
	}
	defer response.Body.Close()
	version := response.Header.Get("Libpod-API-Version")
	if version == "" {
		return "", fmt.Errorf("it answered %.80q, and named no version of Podman", response.Status)
	}
	return version, nil
}

// Address is what CONTAINER_HOST must be for another process to reach the same service.
func (c *Client) Address() string { return "unix://" + c.socket }

// KeepAlive stops the service from going idle until stop is called. A long call
// needs it too, since any other client that falls silent starts Podman's countdown.
func (c *Client) KeepAlive(ctx context.Context) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for pause(ctx, serviceIdleTime/4) == nil {
			// The next real call reports a fault.
			_ = c.call(ctx, request{doing: "answer", method: http.MethodGet, path: "/_ping"}, nil)
		}
	}()
	return stop
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
