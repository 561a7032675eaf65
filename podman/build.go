package podman

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/git-omh/git-omh/internal/pod"
)

// Build makes an image and returns its id.
func (c *Client) Build(ctx context.Context, build pod.Build) (string, error) {
	defer c.KeepAlive(ctx)()
	archive, err := contextOf(build)
	if err != nil {
		return "", err
	}
	call := request{
		doing:   "build " + build.Tag,
		method:  http.MethodPost,
		path:    "/build",
		query:   queryOf(build),
		archive: archive,
	}
	body, err := c.open(ctx, call)
	if err != nil {
		return "", err
	}
	defer body.Close()
	for events := json.NewDecoder(body); ; {
		var event struct{ Stream, Error string }
		err := events.Decode(&event)
		switch {
		case errors.Is(err, io.EOF):
			return c.ImageID(ctx, build.Tag)
		case err != nil:
			return "", lost(ctx, call.doing, err)
		case event.Error != "":
			return "", refused(call.doing, errors.New(strings.TrimSpace(event.Error)))
		}
		for line := range strings.Lines(event.Stream) {
			line = strings.TrimSpace(line)
			if line != "" && build.Progress != nil {
				build.Progress(line)
			}
		}
	}
}

func queryOf(b pod.Build) url.Values {
	type namespaceOption struct {
		Name string
		Host bool
	}
	query := url.Values{
		"t":          {b.Tag},
		"dockerfile": {"Containerfile"},
		"nsoptions":  {asJSON([]namespaceOption{{"network", true}, {"user", true}})},
		"pullpolicy": {"missing"},
		"httpproxy":  {"false"},
		"layers":     {"false"},
		"rm":         {"true"},
		"forcerm":    {"true"},
		// Under SELinux, Podman doesn't relabel the context, so a step couldn't read it.
		"labelopts": {asJSON([]string{"disable"})},
	}
	if len(b.Args) > 0 {
		query.Set("buildargs", asJSON(b.Args))
	}
	if b.Target != "" {
		query.Set("target", b.Target)
	}
	if len(b.Labels) > 0 {
		query.Set("labels", asJSON(b.Labels))
	}
	return query
}

func contextOf(b pod.Build) ([]byte, error) {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	add := func(name string, content []byte) error {
		mode := int64(0o644)
		if bytes.HasPrefix(content, []byte("#!")) {
			mode = 0o755
		}
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(content))}); err != nil {
			return err
		}
		_, err := archive.Write(content)
		return err
	}
	err := add("Containerfile", []byte(b.Containerfile))
	for name, content := range b.Files {
		err = errors.Join(err, add(name, content))
	}
	err = errors.Join(err, archive.Close())
	return out.Bytes(), err
}
