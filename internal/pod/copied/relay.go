package copied

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/grant"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/streams"
)

// A storedRelay is a file, so that a new link takes it up.
type storedRelay struct {
	Version int `json:"version"`
	pod.Relay
}

func (e *Engine) relaysDir() string { return filepath.Join(e.runDir(), "relays") }

func readRelay(file string) (r storedRelay, found bool) {
	content, _ := os.ReadFile(file)
	return r, json.Unmarshal(content, &r) == nil && r.Version == 1
}

// Relay has the link serve a pod's gateway.
func (e *Engine) Relay(ctx context.Context, relay pod.Relay) error {
	if len(relay.Targets) == 0 && len(relay.Logins) == 0 {
		return e.endRelay(relay.Control.Pod)
	}
	file := filepath.Join(e.relaysDir(), relay.Control.Pod)
	if earlier, _ := readRelay(file); relay.Adds {
		relay.Targets, relay.Logins = append(earlier.Targets, relay.Targets...), earlier.Logins
	}
	if err := atomicfile.WriteJSON(file, storedRelay{1, relay}, 0o600); err != nil {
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
		// The lists are the host's own, so a gateway that has been taken over gains nothing.
		switch r, _ := readRelay(file); {
		case r.Logins[call.Login] != "":
			_ = streams.Send(stream, tokenOf(ctx, grant.Dir(r.Logins[call.Login]), call.Refused)) // it may have gone
		case slices.Contains(r.Targets, call.Address):
			target, err := (&net.Dialer{Timeout: greetingTime}).DialContext(ctx, "tcp", call.Address)
			streams.Join(stream, target, err)
		default:
			streams.Join(stream, nil, fmt.Errorf("%s is not relayed", cmp.Or(call.Address, call.Login)))
		}
	})
	return nil
}

// tokenOf refreshes a login on the host, so that only its access token ever leaves.
func tokenOf(ctx context.Context, login grant.Dir, refused string) streams.Answer {
	token, err := login.AccessToken(ctx, http.DefaultTransport, refused)
	if err != nil && !errors.Is(err, grant.ErrNone) {
		return streams.Answer{Error: err.Error()}
	} else if err != nil {
		return streams.Answer{}
	}
	return streams.Answer{Token: token}
}
