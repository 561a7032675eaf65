package mcpbridge

import (
	"context"
	"io"
	"net"

	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

// alongside returns a context that ends when the gateway at socket does, so
// that no container outlives its session. If address is set, it leads to that gateway.
func alongside(ctx context.Context, socket, address string) (context.Context, error) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		conn, err := await(ctx, socket)
		// The gateway also drops a connection that stays silent, so only a failed dial means that it is gone.
		for ; err == nil; conn, err = unixsock.Dial(ctx, socket) {
			_, _ = io.Copy(io.Discard, conn)
			conn.Close()
		}
	}()
	if address == "" {
		return ctx, nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		cancel()
		return nil, err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	go relay(ctx, listener, socket)
	return ctx, nil
}

func relay(ctx context.Context, listener net.Listener, socket string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			if gateway, err := await(ctx, socket); err == nil {
				unixsock.Pipe(client, gateway)
			}
		}()
	}
}
