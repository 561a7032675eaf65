// Package ferry joins containers that a cluster runs as separate pods. It carries their unix sockets
// over TCP, and first proves that the network policies let nothing else through:
//
//	the agent's pod                                   the gateway's pod
//	supervisor ── socket ── ferry ══ TCP, a token ══ ferry ── socket ── gateway
//
// A container's own command doesn't start until its ferry has orders.
package ferry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

const (
	ordersSocket = wire.FerryDir + "/orders.sock"
	// ordersWait is longer than a host waits for pods to start. After it, that host is taken to have gone.
	ordersWait = 15 * time.Minute
	// releaseFile is the descriptor on which the carrying process tells the holding one to go on.
	releaseFile = 3
)

// Main runs one of the ferry's parts:
//
//	hold [COMMAND...]  starts carry, waits until that has its orders, and then becomes the command
//	carry              serves the ports, and then the orders
//	direct             reads orders, prints the canary's verdict, and hands them to carry if it is good
//	held               prints whether the container's command is yet to start
func Main(args []string) int {
	err := errors.New("usage: omh guest ferry hold [COMMAND...] | carry | direct | held")
	switch {
	case len(args) > 0 && args[0] == "hold":
		err = hold(args[1:])
	case slices.Equal(args, []string{"carry"}):
		err = carry(os.NewFile(releaseFile, "release"))
	case slices.Equal(args, []string{"direct"}):
		err = direct(context.Background(), os.Stdin, os.Stdout)
	case slices.Equal(args, []string{"held"}):
		err = printHeld()
	}
	if err != nil {
		report(err)
		return 1
	}
	return 0
}

func report(err error) { fmt.Fprintln(os.Stderr, "omh ferry:", err) }

// hold leaves the command as the container's first process, so that the ferry ends when the command does.
func hold(command []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	released, release, err := os.Pipe()
	if err != nil {
		return err
	}
	carrier := exec.Command(self, "guest", "ferry", "carry")
	carrier.Stderr, carrier.ExtraFiles = os.Stderr, []*os.File{release}
	if err := carrier.Start(); err != nil {
		return fmt.Errorf("start the ferry: %w", err)
	}
	release.Close()
	if _, err := released.Read(make([]byte, 1)); err != nil {
		return errors.New("the pod was never joined to the rest of its session")
	}
	if len(command) == 0 {
		return nil
	}
	program, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	return syscall.Exec(program, command, os.Environ())
}

func carry(release io.WriteCloser) error {
	// The canaries' ports come first, so that an answer on the last shows that all three listen.
	exporter := newExporter()
	for _, port := range []int{wire.EgressCanaryPort, wire.IngressCanaryPort, wire.FerryPort} {
		listener, err := net.Listen("tcp", fmt.Sprintf(":%d", port))
		if err != nil {
			return err
		}
		if port == wire.FerryPort {
			go unixsock.Serve(listener, exporter.serve)
		} else {
			go unixsock.Serve(listener, func(conn net.Conn) { conn.Close() })
		}
	}
	orders, err := awaitOrders()
	if err != nil {
		return err
	}
	exporter.open(orders.Exports)
	for _, imported := range orders.Imports {
		go func() {
			if err := importFolder(imported, address(imported.Address, wire.FerryPort)); err != nil {
				report(fmt.Errorf("%s: %w", imported.Folder, err))
			}
		}()
	}
	if _, err := release.Write([]byte{0}); err != nil {
		return err
	}
	release.Close()
	select {} // until the container ends
}

// awaitOrders takes one set, and no other ever after.
func awaitOrders() (wire.FerryOrders, error) {
	var orders wire.FerryOrders
	listener, err := unixsock.Listen(ordersSocket)
	if err != nil {
		return orders, err
	}
	defer listener.Close()
	defer time.AfterFunc(ordersWait, func() { listener.Close() }).Stop()
	conn, err := listener.Accept()
	if err != nil {
		return orders, fmt.Errorf("no orders came within %s", ordersWait)
	}
	defer conn.Close()
	// The end comes when the sender exits. Any sooner, a container that has no command would end and kill it.
	text, err := io.ReadAll(conn)
	if err != nil {
		return orders, fmt.Errorf("read the orders: %w", err)
	}
	return orders, json.Unmarshal(text, &orders)
}

func direct(ctx context.Context, in io.Reader, out io.Writer) error {
	var orders wire.FerryOrders
	if err := json.NewDecoder(in).Decode(&orders); err != nil {
		return fmt.Errorf("read the orders: %w", err)
	}
	verdict := canary{new(net.Dialer).DialContext, proofWait}.prove(ctx, orders.Peers)
	if verdict == wire.Enforced {
		conn, err := awaitSocket(ctx, ordersSocket)
		if err != nil {
			return err
		}
		// The connection is left for the process's exit to close.
		if err := json.NewEncoder(conn).Encode(orders); err != nil {
			return fmt.Errorf("pass the orders on: %w", err)
		}
	}
	_, err := fmt.Fprintln(out, verdict)
	return err
}

// awaitSocket dials a socket whose server may still be starting.
func awaitSocket(ctx context.Context, path string) (net.Conn, error) {
	for deadline := time.Now().Add(dialTimeout); ; time.Sleep(5 * time.Millisecond) {
		conn, err := unixsock.Dial(ctx, path)
		if err == nil || time.Now().After(deadline) {
			return conn, err
		}
	}
}

// printHeld asks the kernel, since any file or socket here may be the agent's own making.
func printHeld() error {
	command, err := os.ReadFile("/proc/1/cmdline")
	if err != nil {
		return err
	}
	_, args, _ := strings.Cut(string(command), "\x00")
	fmt.Println(strings.HasPrefix(args, "guest\x00ferry\x00hold\x00"))
	return nil
}
