package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/doctor/scratch"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/stack"
)

// handshakePatience leaves npx the time to download a server.
const handshakePatience = 90 * time.Second

// Servers shakes hands with each of the profile's MCP servers, from inside a pod that has the user's
// image and network policy. No harness runs, and the pod's worktree is empty.
func (d Doctor) Servers(
	ctx context.Context, adapter *adapters.Adapter, profile *compose.Profile, stacks []stack.Stack,
) (rows []Row, err error) {
	place, err := scratch.New(ctx, d.Home, d.Engines, d.Engine, adapter.Using(nil), nil, d.Progress)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, place.Close(ctx)) }()
	inForce := *d.Settings
	inForce.Setup, inForce.OnStart, inForce.CarryIn, inForce.Services = "", "", nil, nil
	place.Settings, place.Stacks, place.Getenv = &inForce, stacks, login.With(login.NoAccount, d.Getenv)
	place.LoginHome = d.Home
	place.Profile.Servers, place.Profile.Features = profile.Servers, profile.Features

	preview, err := place.Preview(ctx, nil)
	if err != nil {
		return nil, err
	}
	started, err := place.Start(ctx, false)
	if err != nil {
		return nil, err
	}
	defer started.Close()
	rows = make([]Row, len(profile.Servers))
	var group sync.WaitGroup
	for i, server := range profile.Servers {
		group.Go(func() { rows[i] = greet(ctx, started.Session, preview, server.Name) })
	}
	group.Wait()
	return rows, ctx.Err()
}

func greet(ctx context.Context, s *session.Session, preview *launch.Preview, name string) Row {
	at := slices.IndexFunc(preview.Plan.Servers, func(server compose.Server) bool { return server.Name == name })
	if at < 0 {
		row := Row{Name: name, Status: Dropped}
		for _, n := range preview.Notices {
			if n.Code == "dropped" && strings.Contains(n.Text, " "+name) {
				row.Detail = n.Text
			}
		}
		return row
	}
	ctx, cancel := context.WithTimeout(ctx, handshakePatience)
	defer cancel()
	transport, finish := connect(ctx, s, preview.Plan.Servers[at])
	tools, err := countTools(ctx, transport)
	cancel()
	complaint := finish()
	if err != nil {
		return Row{name, Failed, oneLine(errors.Join(err, complaint))}
	}
	return Row{name, Proved, notice.Count(tools, "tool")}
}

func countTools(ctx context.Context, transport mcp.Transport) (count int, err error) {
	server, err := mcp.NewClient(&mcp.Implementation{Name: "git omh doctor", Version: "1"}, nil).
		Connect(ctx, transport, nil)
	if err != nil {
		return 0, err
	}
	defer server.Close()
	if offered := server.InitializeResult().Capabilities; offered == nil || offered.Tools == nil {
		return 0, nil
	}
	for _, err := range server.Tools(ctx, nil) {
		if err != nil {
			return 0, err
		}
		count++
	}
	return count, nil
}

// connect reaches a server as the harness would. Once ctx has ended, finish says how a local one failed.
func connect(
	ctx context.Context, s *session.Session, server compose.Server,
) (transport mcp.Transport, finish func() error) {
	if server.URL != "" {
		through := launch.ThroughGateway(s)
		return &mcp.StreamableClientTransport{
				Endpoint:   server.URL,
				HTTPClient: &http.Client{Transport: through},
				MaxRetries: -1,
			},
			func() error { through.CloseIdleConnections(); return nil }
	}
	command := launch.Command(s, "", false, append([]string{server.Command}, server.Args...)...)
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		command.Env = append(command.Env, name+"="+server.Env[name])
	}
	requests, toServer := io.Pipe()
	fromServer, replies := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		defer requests.Close()
		defer replies.Close()
		var complaint tail
		exit, err := s.Supervisor().Run(ctx, command, client.Streams{In: requests, Out: replies, Err: &complaint})
		if err == nil && exit != 0 {
			err = fmt.Errorf("it ended with status %d: %s", exit, redact.Text(complaint.String()))
		}
		ended <- err
	}()
	return &mcp.IOTransport{Reader: fromServer, Writer: toServer}, func() error {
		_ = fromServer.Close() // lets a last reply be written
		return <-ended
	}
}
