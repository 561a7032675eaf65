package gatewaybench

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

const (
	event = "event: content_block_delta\n" +
		`data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"a few words"}}` + "\n\n"
	message = `{"model":"m","content":[{"type":"text","text":"hello"}],"usage":{"input_tokens":1,"output_tokens":1}}`
)

// A bench is a gateway process and the provider behind it.
type bench struct {
	dir             string
	process         *exec.Cmd
	provider        *httptest.Server
	through, direct way
	// streams gets a channel for each stream that opens, on which to ask for its events.
	streams chan chan struct{}
}

// A way leads to the provider.
type way struct {
	client    *http.Client
	url, body string
}

func start(ctx context.Context, binary string) (*bench, error) {
	dir, err := os.MkdirTemp("", "omh-bench-")
	if err != nil {
		return nil, err
	}
	b := &bench{dir: dir, streams: make(chan chan struct{}, 1)}
	b.provider = httptest.NewServer(http.HandlerFunc(b.provide))
	body := strings.Repeat("x", 100_000)
	b.direct = way{b.provider.Client(), b.provider.URL, body}
	b.through = way{&http.Client{Transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return unixsock.Dial(ctx, filepath.Join(dir, policy.Socket))
		},
	}}, policy.RouteURL("model"), body}

	b.process = exec.CommandContext(ctx, binary, "guest", "gateway", dir, dir, filepath.Join(dir, "log"))
	b.process.Env, b.process.Stderr = []string{"HOME=" + dir}, os.Stderr
	if err = b.process.Start(); err == nil {
		control := client.Gateway{Dial: unixsock.Dialer(filepath.Join(dir, policy.ControlSocket))}
		err = control.Push(ctx, policy.Policy{Network: policy.None, Routes: []policy.Route{
			{
				Name:     "model",
				Upstream: b.provider.URL,
				Protocol: policy.Anthropic,
				Paths:    policy.Endpoints(policy.Anthropic),
				Headers:  map[string]string{"X-Api-Key": "dummy"},
			},
		}})
	}
	if err != nil {
		b.stop()
		return nil, err
	}
	return b, nil
}

func (b *bench) stop() {
	if b.process.Process != nil {
		_ = b.process.Process.Kill()
		_ = b.process.Wait()
	}
	b.provider.Close()
	os.RemoveAll(b.dir)
}

func (b *bench) provide(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	if !r.URL.Query().Has("stream") {
		fmt.Fprint(w, message)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := make(chan struct{})
	b.streams <- send
	for http.NewResponseController(w).Flush() == nil {
		select {
		case <-send:
			fmt.Fprint(w, event)
		case <-r.Context().Done():
			return
		}
	}
}

func (w way) post(ctx context.Context, query string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url+"/v1/messages"+query,
		strings.NewReader(w.body))
	if err != nil {
		return nil, err
	}
	reply, err := w.client.Do(request)
	if err != nil {
		return nil, err
	}
	if reply.StatusCode != http.StatusOK {
		reply.Body.Close()
		return nil, fmt.Errorf("%s answered %s", w.url, reply.Status)
	}
	return reply.Body, nil
}

func (b *bench) peakMegabytes() (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", b.process.Process.Pid))
	if err != nil {
		return 0, err
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(peak, &kibibytes)
	return kibibytes * 1024 / 1e6, err
}
