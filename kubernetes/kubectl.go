package kubernetes

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod"
)

// callTimeout bounds a call that waits for nothing but the API server.
const callTimeout = 30 * time.Second

// errNoAnswer is the cause of a context that callTimeout has ended.
var errNoAnswer = errors.New("the cluster gave no answer in time")

func (b *Backend) kubectl(ctx context.Context, args ...string) *exec.Cmd {
	global := []string{"--context=" + b.Context}
	if b.Namespace != "" {
		global = append(global, "--namespace="+b.Namespace)
	}
	cmd := exec.CommandContext(ctx, "kubectl", slices.Concat(global, args)...)
	cmd.WaitDelay = time.Second // a login plugin may outlive kubectl, and hold its output open
	return cmd
}

// run makes one short call. Doing completes "can't …" in its error.
func (b *Backend) run(ctx context.Context, doing string, in io.Reader, args ...string) ([]byte, error) {
	return b.runFor(ctx, callTimeout, doing, in, args...)
}

func (b *Backend) runFor(
	ctx context.Context, limit time.Duration, doing string, in io.Reader, args ...string,
) ([]byte, error) {
	defer trace.Start(ctx, "engine", doing)()
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errNoAnswer)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := b.kubectl(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, b.failed(ctx, doing, err, stderr.String())
	}
	return stdout.Bytes(), nil
}

// list returns the objects that `kubectl get` finds with these arguments.
func list[T any](ctx context.Context, b *Backend, doing string, args ...string) ([]T, error) {
	out, err := b.run(ctx, doing, nil, slices.Concat([]string{"get", "--output=json"}, args)...)
	if err != nil {
		return nil, err
	}
	// An answer that isn't a list must not pass for an empty one.
	var listed struct{ Items *[]T }
	if err := json.Unmarshal(out, &listed); err != nil || listed.Items == nil {
		return nil, fmt.Errorf("%s: kubectl printed %.80q, which is not a list", doing, out)
	}
	return *listed.Items, nil
}

// create makes objects in order, and goes on after one that fails. If the only
// faults are names that are taken, the error matches pod.ErrConflict.
func (b *Backend) create(ctx context.Context, doing string, objects ...any) error {
	manifest, err := json.Marshal(struct {
		typeMeta
		Items []any `json:"items"`
	}{typeMeta{"v1", "List"}, objects})
	if err != nil {
		return err
	}
	// Validating would download the cluster's whole schema first.
	_, err = b.run(ctx, doing, bytes.NewReader(manifest), "create", "--validate=false", "--filename=-")
	return err
}

// A complaint is what kubectl said when it failed, a line for each fault.
type complaint []string

// logLine matches the lines of kubectl's own log, which repeat its error at length.
var logLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[IWE]\d{4} \d\d:`) })

func complaintIn(stderr string) complaint {
	var lines complaint
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(strings.ReplaceAll(line, `error when creating "STDIN": `, ""))
		if line != "" && !logLine().MatchString(line) && !strings.HasPrefix(line, "Warning: ") {
			lines = append(lines, notice.EscapeLine(strings.TrimPrefix(line, "error: ")))
		}
	}
	return lines
}

func isTaken(line string) bool { return strings.HasPrefix(line, "Error from server (AlreadyExists)") }

// Error gives the first fault that matters. The others are mostly the same one, for another object.
func (c complaint) Error() string {
	if faults := slices.DeleteFunc(slices.Clone(c), isTaken); len(faults) > 0 {
		c = faults
	}
	if len(c) > 0 && strings.HasPrefix(c[0], "Error from server") {
		return c[0]
	}
	return strings.Join(c[:min(len(c), 5)], "; ")
}

func (c complaint) Is(target error) bool {
	return target == pod.ErrConflict && !slices.ContainsFunc(c, func(line string) bool { return !isTaken(line) })
}

// failed explains a kubectl that ended badly. Its error never matches pod.ErrNotFound:
// only a listing that succeeds can show that something is absent.
func (b *Backend) failed(ctx context.Context, doing string, err error, stderr string) error {
	if errors.Is(err, exec.ErrNotFound) {
		return notice.Errorf("the cluster %s is reached through kubectl, which is not on the PATH", b.Context).
			Hinting("install kubectl")
	}
	if said := complaintIn(stderr); len(said) > 0 {
		err = said
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return notice.Errorf("the cluster %s: can't %s: %w", b.Context, doing, err).Hinting("%s", b.adviceOn(err.Error()))
}

func (b *Backend) adviceOn(fault string) string {
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(fault, word) })
	}
	switch {
	case mentions("context was not found", "does not exist", "cannot locate context"):
		return "set kubernetes to one of the names in: kubectl config get-contexts"
	case mentions("RuntimeClass"):
		return "set runtime_class to one of the names in: " + b.spell("get", "runtimeclasses")
	case mentions("quota"):
		return "stop a session with git omh s down, or ask for more: " + b.spell("describe", "resourcequota")
	case mentions("cannot "), mentions("namespaces ") && mentions("not found"):
		return "check namespace, and ask the cluster's administrator for the role in docs/kubernetes.md"
	case mentions("Unauthorized", "logged in", "getting credentials"):
		return "log in to the cluster again"
	case mentions("(Forbidden)", "(Invalid)", "admission webhook"):
		return "docs/kubernetes.md says what omh's pods need of a cluster"
	}
	return "see whether this works, and then try again: " + b.spell("get", "pods")
}

// spell writes a command for the user to run.
func (b *Backend) spell(args ...string) string {
	return notice.Command(b.kubectl(context.Background(), args...).Args...)
}
