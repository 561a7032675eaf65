package copied

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/streams"
)

// A relay is all that one gateway may reach from the host. It is a file, so that a new link takes it up.
type relay struct {
	Version int        `json:"version"`
	Control pod.Socket `json:"control"`
	Targets []string   `json:"targets"`
}

func (e *Engine) relaysDir() string { return filepath.Join(e.runDir(), "relays") }

func readRelay(file string) (r relay, found bool) {
	content, _ := os.ReadFile(file)
	return r, json.Unmarshal(content, &r) == nil && r.Version == 1
}

// Relay lets a pod's gateway reach these targets from the host, and no others.
func (e *Engine) Relay(ctx context.Context, control pod.Socket, targets []string) error {
	if len(targets) == 0 {
		return e.endRelay(control.Pod)
	}
	if err := atomicfile.WriteJSON(filepath.Join(e.relaysDir(), control.Pod), relay{1, control, targets}, 0o600); err != nil {
		return err
	}
	conn, _, err := e.askLink(ctx, linkRequest{Relays: true})
	if err == nil {
		conn.Close()
	}
	return err
}

func (e *Engine) endRelay(podName string) error {
	if err := os.Remove(filepath.Join(e.relaysDir(), podName)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// startRelays has each relay's gateway called at once, unless it is being served.
func (l *link) startRelays(ctx context.Context) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	entries, _ := os.ReadDir(l.relaysDir())
	for _, entry := range entries {
		file := filepath.Join(l.relaysDir(), entry.Name())
		if wake, running := l.relaying[file]; running {
			select {
			case wake <- struct{}{}:
			default:
			}
			continue
		}
		wake := make(chan struct{}, 1)
		l.relaying[file] = wake
		l.work(func() { l.keepRelaying(ctx, file, wake) })
	}
}

// keepRelaying calls the gateway again after each loss of the connection, until its pod is known to be down.
func (l *link) keepRelaying(ctx context.Context, file string, wake <-chan struct{}) {
	const firstPause, longestPause = time.Second / 4, 15 * time.Second
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, longestPause) {
		r, found := readRelay(file)
		if found && l.relay(ctx, file, r.Control) == nil {
			pause = firstPause
		}
		state := pod.Down
		if found {
			state, _ = l.State(ctx, r.Control.Pod, r.Control.Container)
		}
		if state == pod.Down && l.leaveRelay(file, wake) {
			return
		}
		select {
		case <-wake:
		case <-time.After(pause):
		}
	}
}

// leaveRelay declines if a launch has just asked for the relay again, for a new pod of the same name.
func (l *link) leaveRelay(file string, wake <-chan struct{}) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(wake) > 0 {
		return false
	}
	delete(l.relaying, file)
	return true
}

// relay returns nil if it served the gateway for a while.
func (l *link) relay(ctx context.Context, file string, control pod.Socket) error {
	conn, err := l.Dial(ctx, control)
	if err != nil {
		return err
	}
	defer conn.Close()
	var receipt policy.Receipt
	err = streams.Send(conn, policy.Update{Version: policy.ControlVersion, Relays: true, Allow: []string{}})
	if err = errors.Join(err, streams.Receive(conn, &receipt)); err != nil {
		return err
	}

	streams.New(conn, true).Serve(func(stream net.Conn) {
		var call streams.Call
		if streams.Receive(stream, &call) != nil {
			return
		}
		// The list is the host's own, so a gateway that has been taken over gains nothing.
		if r, _ := readRelay(file); !slices.Contains(r.Targets, call.Address) {
			streams.Join(stream, nil, fmt.Errorf("%s is not relayed", call.Address))
			return
		}
		target, err := (&net.Dialer{Timeout: greetingTime}).DialContext(ctx, "tcp", call.Address)
		streams.Join(stream, target, err)
	})
	return nil
}
