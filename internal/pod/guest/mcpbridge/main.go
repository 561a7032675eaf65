// Package mcpbridge carries an MCP server's standard streams over a socket. A
// server that is given secrets can then run in a container of its own, where
// neither the agent nor the repository's hooks can read them.
package mcpbridge

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const usage = `usage: omh guest mcpbridge serve [--gateway SOCKET [--listen ADDRESS]] SOCKET COMMAND…
       omh guest mcpbridge connect SOCKET
       omh guest mcpbridge sse URL`

// Main is the guest command mcpbridge. The verb serve starts COMMAND for each
// connection to SOCKET, and connect joins its own standard streams to one.
// With --gateway, serve ends when that gateway does, and with --listen it
// offers the gateway at ADDRESS, for a container that has no network.
// The verb sse joins the standard streams to a remote server of that transport.
func Main(args []string) int {
	flags := flag.NewFlagSet("serve", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	gateway, listen := flags.String("gateway", "", ""), flags.String("listen", "", "")
	var err error
	switch {
	case len(args) == 2 && args[0] == "connect":
		err = connect(args[1], os.Stdin, os.Stdout)
	case len(args) == 2 && args[0] == "sse":
		err = bridgeSSE(context.Background(), args[1], &mcp.StdioTransport{})
	case len(args) > 0 && args[0] == "serve" && flags.Parse(args[1:]) == nil && flags.NArg() >= 2 &&
		(*listen == "" || *gateway != ""):
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
		defer stop()
		if *gateway != "" {
			ctx, err = alongside(ctx, *gateway, *listen)
		}
		if err == nil {
			err = server{flags.Args()[1:], grace}.serve(ctx, flags.Arg(0))
		}
	default:
		fmt.Fprintln(os.Stderr, usage)
		return 2
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "omh:", err)
		return 1
	}
	return 0
}
