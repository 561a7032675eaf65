package podman

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
)

// findServiceScript prints the path of a socket at which the other machine's Podman answers, and
// starts a service if none does. $1 is the socket that the user named, if they did.
const findServiceScript = `
command -v podman >/dev/null || { echo "Podman is not installed there" >&2; exit 1; }
answers() { [ -S "$1" ] && podman --url "unix://$1" version >/dev/null 2>&1 && echo && echo "$1"; }
if [ -n "$1" ]; then
	answers "$1" || { echo "no Podman answers at $1" >&2; exit 1; }
	exit
fi
answers "${XDG_RUNTIME_DIR:-/run/user/$(id -u)}/podman/podman.sock" && exit
dir=/tmp/omh-$(id -u)
[ -w "$XDG_RUNTIME_DIR" ] && dir=$XDG_RUNTIME_DIR/omh
mkdir -p -m 700 "$dir" && [ -O "$dir" ] && [ ! -L "$dir" ] || { echo "$dir is not yours alone" >&2; exit 1; }
exec 9>>"$dir/podman.lock" && flock 9
answers "$dir/podman.sock" && exit
rm -f "$dir/podman.sock"
cd /
setsid podman system service --time=120 "unix://$dir/podman.sock" </dev/null >"$dir/podman.log" 2>&1 9>&- &
for attempt in $(seq 300); do answers "$dir/podman.sock" && exit; sleep 0.1; done
cat "$dir/podman.log" >&2
exit 1
`

// A tunnel forwards a local socket to another machine's Podman, with the user's own ssh. That stays
// in the background as a master connection, and ends by itself two minutes after its last use.
type tunnel struct {
	host, remoteSocket string
	options            []string
	socket, control    string

	mutex sync.Mutex
	// answered is when Podman last did. The forward outlives a service that has gone idle.
	answered time.Time
}

func newTunnel(address *url.URL, identity string) (*tunnel, error) {
	own, err := findService()
	if err != nil {
		return nil, err
	}
	// The name is short, as a socket's path must be.
	stem := filepath.Join(own.dir, fmt.Sprintf("%.6x", sha256.Sum256([]byte(address.String()+identity))))
	t := &tunnel{host: address.Hostname(), remoteSocket: address.Path, socket: stem + ".sock", control: stem + ".ssh"}
	for flag, value := range map[string]string{"-l": address.User.Username(), "-p": address.Port(), "-i": identity} {
		if value != "" {
			t.options = append(t.options, flag, value)
		}
	}
	return t, nil
}

func (t *tunnel) dial(ctx context.Context) (net.Conn, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if time.Since(t.answered) < serviceIdleTime/2 {
		if conn, err := dialSocket(ctx, t.socket); err == nil {
			return conn, nil
		}
	}
	if !t.answers(ctx) {
		if err := t.open(ctx); err != nil {
			return nil, err
		}
	}
	t.answered = time.Now()
	return dialSocket(ctx, t.socket)
}

func (t *tunnel) answers(ctx context.Context) bool {
	conn, err := dialSocket(ctx, t.socket)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(greetingTimeout))
	_, _ = io.WriteString(conn, "HEAD /_ping HTTP/1.0\r\n\r\n") // the read fails too
	_, err = conn.Read(make([]byte, 1024))
	return err == nil
}

func (t *tunnel) open(ctx context.Context) error {
	defer trace.Step(ctx, "connect to "+t.host)()
	unlock, err := atomicfile.Lock(ctx, t.socket+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if t.answers(ctx) {
		return nil // another omh has connected meanwhile
	}

	options := []string{"-T", "-a", "-x"} // a shared machine gets neither the user's agent nor their display
	for _, option := range []string{
		"ControlMaster=auto", "ControlPersist=120", "ConnectTimeout=10", "ServerAliveInterval=5", "ServerAliveCountMax=4",
		"StreamLocalBindUnlink=yes", "ClearAllForwardings=yes", "RemoteCommand=none", "LogLevel=error",
	} {
		options = append(options, "-o", option)
	}
	// The script goes through standard input, since the user's shell there may be any.
	script := "set -- " + notice.ShellCode(t.remoteSocket) + findServiceScript
	output, err := t.ssh(ctx, "{\n"+script+"}\n", slices.Concat(options, t.options, []string{"--", t.host, "sh"}))
	if err != nil {
		return err
	}
	lines := strings.Split(strings.TrimSpace(output), "\n") // a login script may print too
	forward := t.socket + ":" + lines[len(lines)-1]
	_, err = t.ssh(ctx, "", []string{"-F", os.DevNull, "-O", "forward", "-L", forward, "--", t.host})
	if err == nil && !t.answers(ctx) {
		return notice.Errorf("ssh to %s works, but doesn't forward Podman's socket", t.host).
			Hinting("allow it in the sshd_config there, with AllowStreamLocalForwarding and AllowTcpForwarding")
	}
	return err
}

// endsPodsAtLogout reports whether systemd there stops the user's processes when their last connection ends.
func (t *tunnel) endsPodsAtLogout(ctx context.Context) bool {
	const script = `[ -d /run/systemd/system ] && [ ! -e "/var/lib/systemd/linger/$(id -un)" ] && echo omh-ends; true`
	output, _ := t.ssh(ctx, script, slices.Concat(t.options, []string{"-T", "-o", "RemoteCommand=none", "--", t.host, "sh"}))
	return strings.Contains(output, "omh-ends")
}

func (t *tunnel) ssh(ctx context.Context, input string, args []string) (string, error) {
	var output, complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, "ssh", append([]string{"-S", t.control}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = "/", strings.NewReader(input), &output, &complaint
	cmd.WaitDelay = time.Second / 4 // the master may keep standard error open
	err := cmd.Run()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return output.String(), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", notice.Errorf("ssh is not installed, and the engine is reached with it").Hinting("install OpenSSH's client")
	}
	cause := cmp.Or(strings.TrimSpace(complaint.String()), err.Error())
	check := slices.Concat([]string{"ssh"}, t.options, []string{t.host, "podman", "info"})
	return "", notice.Errorf("can't reach the Podman of %s: %.500s", t.host, strings.ReplaceAll(cause, "\r", "")).
		Hinting("check that this works: %s", notice.Command(check...))
}
