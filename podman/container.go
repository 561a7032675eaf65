package podman

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/pod"
)

// RunOnce runs a container to its end and removes it. A command that fails is
// not an error: see Result.Exit.
func (c *Client) RunOnce(ctx context.Context, container pod.Container) (pod.Result, error) {
	if err := c.Check(ctx); err != nil {
		return pod.Result{}, err
	}
	defer c.KeepAlive(ctx)()
	name := "omh-" + cmp.Or(container.Name, "run") + "-" + strings.ToLower(rand.Text()[:8])
	defer c.discard(ctx, name)

	steady, cancel := uninterrupted(ctx)
	defer cancel()
	if err := c.launch(steady, specOf(container, name, "", nil)); err != nil {
		return pod.Result{}, err
	}
	var result pod.Result
	wait := request{doing: "wait for " + name, method: http.MethodPost, path: "/containers/%s/wait", name: name}
	if err := c.call(ctx, wait, &result.Exit); err != nil {
		return pod.Result{}, err
	}
	var stdout, stderr bytes.Buffer
	err := c.copyLog(ctx, name, "all", &stdout, &stderr)
	result.Stdout, result.Stderr = stdout.Bytes(), stderr.Bytes()
	return result, err
}

// Logs returns the last lines that a pod's container printed, on either stream.
func (c *Client) Logs(ctx context.Context, podName, container string) (string, error) {
	var both strings.Builder
	err := c.copyLog(ctx, ContainerName(podName, container), "50", &both, &both)
	return both.String(), err
}

func (c *Client) launch(ctx context.Context, spec containerSpec) error {
	if err := c.create(ctx, spec); err != nil {
		return err
	}
	return c.start(ctx, spec.Name)
}

func (c *Client) start(ctx context.Context, name string) error {
	start := request{doing: "start the container " + name, method: http.MethodPost, path: "/containers/%s/start", name: name}
	return c.call(ctx, start, nil)
}

// create makes one container at a time, across every omh. Podman reads the
// subordinate ids with a library that is not thread-safe, and a second request
// can make it find none. Another client's still can, hence the second try.
func (c *Client) create(ctx context.Context, spec containerSpec) error {
	spec.User = cmp.Or(c.user, spec.User)
	own, err := findService()
	if err != nil {
		return err
	}
	unlock, err := atomicfile.Lock(ctx, filepath.Join(own.dir, "create.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	create := request{
		doing:  "make the container " + spec.Name,
		method: http.MethodPost,
		path:   "/containers/create",
		body:   spec,
	}
	if err = c.call(ctx, create, nil); err != nil && strings.Contains(err.Error(), "/etc/subuid") {
		err = c.call(ctx, create, nil)
	}
	return err
}

func (c *Client) discard(ctx context.Context, name string) {
	ctx, cancel := uninterrupted(ctx)
	defer cancel()
	_ = c.forceRemove(ctx, "remove "+name, "/containers/%s", name) // the run's own result is what counts
}

// copyLog splits the log's frames: a stream number, three spare bytes, a length, and that many bytes.
func (c *Client) copyLog(ctx context.Context, name, tail string, stdout, stderr io.Writer) error {
	logs := request{
		doing: "read the log of " + name, method: http.MethodGet, path: "/containers/%s/logs", name: name,
		query: url.Values{"stdout": {"true"}, "stderr": {"true"}, "tail": {tail}},
	}
	body, err := c.open(ctx, logs)
	if err != nil {
		return err
	}
	defer body.Close()
	for {
		var header [8]byte
		if _, err := io.ReadFull(body, header[:]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return lost(ctx, logs.doing, err)
		}
		to := stdout
		if header[0] != 1 {
			to = stderr
		}
		if _, err := io.CopyN(to, body, int64(binary.BigEndian.Uint32(header[4:]))); err != nil {
			return lost(ctx, logs.doing, err)
		}
	}
}
