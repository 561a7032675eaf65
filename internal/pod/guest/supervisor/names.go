package supervisor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// maxNames bounds the listeners that looking names up can open.
const maxNames = 2000

// A nameServer catches the programs that ignore HTTP_PROXY. It answers each name with a
// loopback address of its own, and carries what arrives on that address's web ports to
// the gateway. Nothing is looked up outside, and the gateway judges the name as usual.
type nameServer struct {
	config    wire.Names
	addresses map[string][4]byte
}

func serveNames(ctx context.Context, config wire.Names) error {
	conn, err := net.ListenPacket("udp", "127.0.0.1:53")
	if err != nil {
		return err
	}
	server := &nameServer{config: config, addresses: map[string][4]byte{}}
	go func() {
		packet := make([]byte, 1500)
		for {
			size, asker, err := conn.ReadFrom(packet)
			if err != nil {
				return
			}
			if reply, err := server.answer(ctx, packet[:size]); err == nil {
				_, _ = conn.WriteTo(reply, asker) // a resolver asks again
			}
		}
	}()
	return nil
}

func (n *nameServer) answer(ctx context.Context, packet []byte) ([]byte, error) {
	var query dnsmessage.Message
	if err := query.Unpack(packet); err != nil || len(query.Questions) != 1 {
		return nil, errors.New("not a question")
	}
	question := query.Questions[0]
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true, RecursionAvailable: true},
		Questions: query.Questions,
	}
	address, found := n.addressOf(ctx, strings.ToLower(strings.TrimSuffix(question.Name.String(), ".")))
	if !found {
		reply.RCode = dnsmessage.RCodeNameError
	} else if question.Type == dnsmessage.TypeA {
		reply.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET, TTL: 60},
			Body:   &dnsmessage.AResource{A: address},
		}}
	}
	return reply.Pack()
}

func (n *nameServer) addressOf(ctx context.Context, name string) ([4]byte, bool) {
	if address, known := n.addresses[name]; known {
		return address, true
	}
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return [4]byte{127, 0, 0, 1}, true
	}
	// Projects' own tests count on reserved and bare names not resolving.
	last := name[strings.LastIndex(name, ".")+1:]
	reserved := last == name || slices.Contains([]string{"invalid", "test", "example", "arpa"}, last)
	if _, err := policy.ParseTarget(name + ":443"); err != nil || reserved || len(n.addresses) == maxNames {
		return [4]byte{}, false
	}
	count := len(n.addresses)
	address := [4]byte{127, 74, byte(count / 250), byte(count%250 + 1)}
	n.addresses[name] = address
	for _, port := range []uint16{80, 443} {
		listener, err := net.Listen("tcp", netip.AddrPortFrom(netip.AddrFrom4(address), port).String())
		if err != nil {
			continue // a server of the agent's has that port on every address
		}
		bridge := wire.Bridge{Socket: n.config.Socket, Connect: policy.Target{Host: name, Port: port}.String()}
		go unixsock.Serve(listener, func(client net.Conn) { carry(ctx, bridge, client, n.noteRefusal) })
	}
	return address, true
}

// noteRefusal leaves the reason where a hook finds it, since all that the program sees is a closed connection.
func (n *nameServer) noteRefusal(cause error) {
	file, err := os.OpenFile(n.config.Refusals, os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NONBLOCK, 0o644)
	if err != nil {
		return
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() < 64<<10 {
		fmt.Fprintln(file, cause)
	}
}
