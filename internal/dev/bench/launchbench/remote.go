package launchbench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/creack/pty"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/testrepos"
)

// Remote measures a second user's Podman, over an sshd on loopback.
func Remote(ctx context.Context, binary string) (rows []measure.Row, err error) {
	host := os.Getenv(tryout.EngineVariable)
	if host == "" {
		return nil, errors.New("there is no second Podman; make bench-remote starts one")
	}
	user, err := tryout.NewUser(ctx, binary)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, user.Close()) }()
	b, err := warmUp(ctx, user, binary)
	if err != nil {
		return nil, err
	}

	for _, measureOne := range []func(context.Context, string) ([]measure.Row, error){b.farLaunch, b.farEcho, b.farDiff} {
		measured, err := measureOne(ctx, host)
		if err != nil {
			return rows, err
		}
		rows = append(rows, measured...)
	}
	return rows, nil
}

// farLaunch gives the baseline the same tunnel, so neither side pays for a connection.
func (b bench) farLaunch(ctx context.Context, host string) ([]measure.Row, error) {
	far := tryout.FarPodman()
	image, err := b.Run(ctx, "/", "ssh", host, "podman images -q localhost/omh/omh | head -n 1")
	if err = errors.Join(err, far.Check(ctx)); err != nil {
		return nil, err
	}
	baseline := measure.Whole(func() error {
		return exec.CommandContext(ctx, "podman", "--url", far.Address(), "run", "--rm", "--network=none", image, "true").Run()
	})
	got, base, err := measure.Compare(11, func() (time.Duration, error) { return b.launchAnew(ctx) }, baseline)
	return []measure.Row{measure.Ratio("a new session over ssh", "podman run", got, base, 4)}, err
}

func (b bench) farEcho(ctx context.Context, host string) ([]measure.Row, error) {
	// An sshd that isn't root can give no terminal, so the baseline's echo is cat's.
	const plain = `stty raw -echo; exec ssh -T "$0" "echo running; exec cat"`
	var trials [2]measure.Trial
	for i, argv := range [][]string{{b.binary, "stopwatch"}, {"sh", "-c", plain, host}} {
		cmd := b.Command(ctx, b.repo, argv...)
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
		if err != nil {
			return nil, err
		}
		defer func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), terminal.Close() }()
		if err := awaitText(terminal, "running"); err != nil {
			return nil, fmt.Errorf("%s: %w", argv[0], err)
		}
		trials[i] = measure.Whole(func() error {
			_, err := io.WriteString(terminal, "~")
			return errors.Join(err, awaitText(terminal, "~"))
		})
	}
	got, base, err := measure.Compare(301, trials[0], trials[1])
	return []measure.Row{{
		Work: "a keystroke's echo", Baseline: "plain ssh", Got: measure.Millis(got), Base: measure.Millis(base), Unit: "ms",
		Target: "at most 2 ms more", Met: got-base <= 2*time.Millisecond,
	}}, err
}

func awaitText(terminal io.Reader, text string) error {
	var seen strings.Builder
	for buffer := make([]byte, 4096); !strings.Contains(seen.String(), text); {
		count, err := terminal.Read(buffer)
		if err != nil {
			return fmt.Errorf("%w, after %q", err, &seen)
		}
		seen.Write(buffer[:count])
	}
	return nil
}

// farDiff counts round trips by how much longer the command takes when each has a known delay.
func (b bench) farDiff(ctx context.Context, host string) ([]measure.Row, error) {
	wire, err := tryout.LayWire()
	if err != nil {
		return nil, err
	}
	defer wire.Close()
	b.repo = filepath.Join(b.Home, "large")
	if err := testrepos.Init(b.repo, testrepos.Tree(20_000)); err != nil {
		return nil, err
	}
	if _, err := b.Run(ctx, b.repo, b.binary, "config", "set", "engines."+tryout.Engine+".podman", wire.Address); err != nil {
		return nil, err
	}
	if _, err := b.launch(ctx, nil); err != nil {
		return nil, err
	}

	var carried int
	diff := func(delay time.Duration) measure.Trial {
		return func() (time.Duration, error) {
			agent := "$(podman ps -q --filter name=large-.*-agent --filter label=omh.home=" + b.Home + "/.omh)"
			if _, err := b.Run(ctx, "/", "ssh", host, "podman exec "+agent+" sh -c 'date +%N >> edited; git status'"); err != nil {
				return 0, err
			}
			wire.Delay(delay)
			before, start := wire.Carried(), time.Now()
			_, err := b.Run(ctx, b.repo, b.binary, "s", "diff")
			carried = max(carried, wire.Carried()-before)
			return time.Since(start), err
		}
	}
	const delay = time.Second
	slow, quick, err := measure.Compare(3, diff(delay), diff(0))
	wire.Delay(0)
	trips, kilobytes := float64(slow-quick)/float64(delay), float64(carried)/1000
	const work = "s diff after one edit, 20,000 files"
	return []measure.Row{
		{Work: work, Got: kilobytes, Unit: "kB", Target: "under 100 kB", Met: kilobytes < 100},
		{Work: work, Got: trips, Unit: "round trips", Target: "at most 4", Met: math.Round(trips) <= 4},
	}, err
}
