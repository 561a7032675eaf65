package podman

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// Machine is the address of whichever Podman machine is running.
const Machine = "machine:"

// WSLSocket is where a Podman machine on Windows shows its rootless service to the other WSL distributions.
const WSLSocket = "/mnt/wsl/podman-sockets/podman-machine-default/podman-user.sock"

// IsNearby reports whether an address leads to a Podman on this computer.
func IsNearby(address string) bool {
	return address == Machine || strings.HasPrefix(address, "unix://")
}

func connectTo(ctx context.Context, address string) (_ *Client, err error) {
	var identity string
	if address == Machine {
		address, err = runningMachine(ctx)
	} else if !strings.Contains(address, "://") {
		address, identity, err = savedConnection(ctx, address)
	}
	if err != nil {
		return nil, err
	}

	if path, isLocal := strings.CutPrefix(address, "unix://"); isLocal {
		dial := func(ctx context.Context) (net.Conn, error) { return dialSocket(ctx, path) }
		conn, err := dial(ctx)
		if err != nil {
			return nil, notice.Errorf("no Podman answers at %s: %v", address, err).
				Hinting("start it: podman machine start, or systemctl --user start podman.socket")
		}
		return greet(ctx, conn, path, dial)
	}

	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "ssh" || parsed.Hostname() == "" {
		return nil, notice.Errorf("%q is not a Podman that omh can reach", address).
			Hinting("write it as ssh://HOST, with a host that plain ssh knows")
	}
	tunnel, err := newTunnel(parsed, identity)
	if err != nil {
		return nil, err
	}
	conn, err := tunnel.dial(ctx)
	if err != nil {
		return nil, err
	}
	client, err := greet(ctx, conn, tunnel.socket, tunnel.dial)
	if err == nil {
		client.tunnel = tunnel
	}
	return client, err
}

// askPodman runs the podman command for a report in JSON.
func askPodman(ctx context.Context, report any, args ...string) error {
	cmd := exec.CommandContext(ctx, "podman", args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "CONTAINER_HOST=") })
	output, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return notice.Errorf("Podman is not installed, and omh runs each agent in a rootless Podman pod").
			Hinting("on macOS: brew install podman && podman machine init --now")
	}
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(strings.TrimSpace(string(failed.Stderr)))
	}
	if err == nil {
		err = json.Unmarshal(output, report)
	}
	if err != nil {
		return fmt.Errorf("podman %s: %w", strings.Join(args, " "), err)
	}
	return nil
}

func savedConnection(ctx context.Context, name string) (address, identity string, err error) {
	var saved []struct{ Name, URI, Identity string }
	if err := askPodman(ctx, &saved, "system", "connection", "list", "--format=json"); err != nil {
		return "", "", err
	}
	for _, connection := range saved {
		if connection.Name == name {
			return connection.URI, connection.Identity, nil
		}
	}
	return "", "", notice.Errorf("Podman has no connection called %q", name).
		Hinting("podman system connection list shows them; a host of ssh's is written ssh://%s", name)
}

// runningMachine returns the address of the socket that Podman forwards from its virtual machine.
func runningMachine(ctx context.Context) (string, error) {
	var machines []struct {
		Name    string
		Running bool
	}
	if err := askPodman(ctx, &machines, "machine", "list", "--format=json"); err != nil {
		return "", err
	}
	if len(machines) == 0 {
		return "", notice.Errorf("pods run in a Podman machine here, and there is none").Hinting("podman machine init --now")
	}
	for _, machine := range machines {
		if !machine.Running {
			continue
		}
		var details []struct {
			ConnectionInfo struct{ PodmanSocket struct{ Path string } }
		}
		if err := askPodman(ctx, &details, "machine", "inspect", strings.TrimSuffix(machine.Name, "*")); err != nil {
			return "", err
		}
		if len(details) > 0 && details[0].ConnectionInfo.PodmanSocket.Path != "" {
			return "unix://" + details[0].ConnectionInfo.PodmanSocket.Path, nil
		}
	}
	return "", notice.Errorf("pods run in a Podman machine here, and none is running").
		Hinting("%s", notice.Command("podman", "machine", "start", strings.TrimSuffix(machines[0].Name, "*")))
}
