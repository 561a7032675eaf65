package copied

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/streams"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

// LinkCommand is the hidden command that runs Engine.ServeLink, given the engine's name.
const LinkCommand = "engine-link"

// build tells builds of omh apart. A link and a keeper serve only the build that started them.
var build = sync.OnceValue(func() string {
	stamp := sha256.New()
	if self, err := os.Executable(); err == nil {
		if info, err := os.Stat(self); err == nil {
			fmt.Fprint(stamp, info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%.4x", stamp.Sum(nil))
})

func (e *Engine) runDir() string { return e.Home.Run(".engines", e.Name) }

func (e *Engine) linkSocket() string {
	return filepath.Join(e.runDir(), fmt.Sprintf("%s-%.4x.sock", build(), sha256.Sum256([]byte(e.Setup))))
}

func (e *Engine) keeperName() string { return "omh-keeper-" + string(e.Owner) + "-" + build() }

// A linkRequest asks the link for a stream to a place.
type linkRequest struct {
	Place Place `json:"place"`
	// Checked says that the command has just reached the engine, so the link can without asking for a passphrase.
	Checked bool `json:"checked"`
	// Relays asks for no stream, only for a look at what there is to relay.
	Relays bool `json:"relays"`
}

// A linkReply comes before the stream. At most one of its fields is set.
type linkReply struct {
	Volume string `json:"volume,omitempty"`
	// Unchecked asks for a request that is Checked, and Absent says that nothing runs at the place.
	Unchecked bool   `json:"unchecked,omitempty"`
	Absent    bool   `json:"absent,omitempty"`
	Error     string `json:"error,omitempty"`
}

// openStream returns a stream to a place's server, and starts the link and the keeper if it must.
// While both run it sends nothing over the network.
func (e *Engine) openStream(ctx context.Context, place Place) (net.Conn, error) {
	isKeeper := place == Place{}
	if isKeeper {
		place.Keeper = e.keeperName()
	}
	request, startedKeeper := linkRequest{Place: place}, false
	for {
		conn, reply, err := e.askLink(ctx, request)
		if err != nil {
			return nil, err
		}
		if reply == (linkReply{Volume: reply.Volume}) {
			e.noteVolume(reply.Volume)
			return conn, nil
		}
		conn.Close()

		switch {
		case reply.Unchecked:
			err, request.Checked = e.Check(ctx), true
		case reply.Absent && isKeeper && !startedKeeper:
			err, startedKeeper = e.startKeeper(ctx), true
		case reply.Absent:
			err = fmt.Errorf("the container doesn't run on the engine %s: %w", e.Name, pod.ErrNotFound)
		default:
			err = notice.Errorf("can't reach the engine %s: %s", e.Name, reply.Error).
				Hinting("git omh doctor --engine %s", e.Name)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (e *Engine) noteVolume(name string) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if name != "" {
		e.volume = name
	}
}

func (e *Engine) askLink(ctx context.Context, request linkRequest) (conn net.Conn, reply linkReply, err error) {
	// A link that has gone idle may close just as it is asked.
	for range 2 {
		if conn, err = e.dialLink(ctx); err != nil {
			return nil, reply, err
		}
		stop := context.AfterFunc(ctx, func() { conn.Close() })
		if err = streams.Send(conn, request); err == nil {
			err = streams.Receive(conn, &reply)
		}
		if !stop() {
			return nil, reply, ctx.Err()
		}
		if err == nil {
			return conn, reply, nil
		}
		conn.Close()
	}
	return nil, reply, fmt.Errorf("the link to the engine %s has ended: %w", e.Name, err)
}

func (e *Engine) dialLink(ctx context.Context) (net.Conn, error) {
	if conn, err := unixsock.Dial(ctx, e.linkSocket()); err == nil {
		return conn, nil
	}
	defer trace.Step(ctx, "start the link")()
	self, err := os.Executable()
	if err = errors.Join(err, e.Home.Prepare(), os.MkdirAll(e.runDir(), 0o700)); err != nil {
		return nil, err
	}
	// The socket is named here, since the link may find the binary or the settings changed.
	cmd := exec.Command(self, LinkCommand, e.Name, filepath.Base(e.linkSocket()))
	cmd.Dir, cmd.Env = "/", append(os.Environ(), "OMH_HOME="+e.Home.Dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start the link to the engine %s: %w", e.Name, err)
	}
	go cmd.Wait() //nolint:errcheck // a link that fails leaves no socket

	for deadline := time.Now().Add(15 * time.Second); ; time.Sleep(2 * time.Millisecond) {
		conn, err := unixsock.Dial(ctx, e.linkSocket())
		if err == nil || ctx.Err() != nil {
			return conn, err
		}
		if time.Now().After(deadline) {
			return nil, notice.Errorf("the link to the engine %s didn't start: %v", e.Name, err).
				Hinting("git omh doctor --engine %s", e.Name)
		}
	}
}

func (e *Engine) startKeeper(ctx context.Context) error {
	defer trace.Step(ctx, "start the keeper")()
	unlock, err := atomicfile.Lock(ctx, filepath.Join(e.cacheDir(), "keeper.lock"))
	if err != nil {
		return err
	}
	defer unlock()

	arch, err := e.arch(ctx)
	if err != nil {
		return err
	}
	keeper := Keeper{Name: e.keeperName()}
	if keeper.Binary, err = e.GuestBinary(arch); err != nil {
		return err
	}
	if keeper.Image, err = e.KeeperImage(ctx, e.cacheDir()); err != nil {
		return err
	}
	return e.StartKeeper(ctx, keeper)
}
