package loopback

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A peer is the user at the other end of a connection. The secret in the address is not
// enough, since a browser that is given the address shows it in the list of processes.
type peer struct {
	uid   int
	known bool
}

type peerKey struct{}

func withPeer(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, peerKey{}, sync.OnceValue(func() peer {
		client, server := conn.RemoteAddr().(*net.TCPAddr), conn.LocalAddr().(*net.TCPAddr)
		// The kernel's table can skip a row while other sockets come and go.
		for range 3 {
			for _, file := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
				table, _ := os.ReadFile(file)
				if found := peerIn(string(table), client, server); found.known {
					return found
				}
			}
		}
		return peer{}
	}))
}

// peerIn finds the client's socket in one of the kernel's tables.
func peerIn(table string, client, server *net.TCPAddr) peer {
	const local, remote, uid, inode = 1, 2, 7, 9
	from, to := spellings(client), spellings(server)
	for row := range strings.Lines(table) {
		fields := strings.Fields(row)
		// A socket that has been closed has no inode, and is listed as root's whoever had it.
		if len(fields) <= inode || fields[inode] == "0" {
			continue
		}
		if slices.Contains(from, fields[local]) && slices.Contains(to, fields[remote]) {
			owner, err := strconv.Atoi(fields[uid])
			return peer{owner, err == nil}
		}
	}
	return peer{}
}

// spellings gives an IPv4 address as the two tables have it.
func spellings(address *net.TCPAddr) []string {
	var spelt []string
	for _, ip := range []net.IP{address.IP.To4(), address.IP.To16()} {
		var words strings.Builder
		for word := range slices.Chunk(ip, 4) {
			fmt.Fprintf(&words, "%08X", binary.NativeEndian.Uint32(word))
		}
		spelt = append(spelt, fmt.Sprintf("%s:%04X", &words, address.Port))
	}
	return spelt
}

// refusal says why the peer may not make a request of the owner's server, or nothing if it may.
func (p peer) refusal(owner int, acts bool) string {
	switch {
	case p.known && p.uid != owner && p.uid != 0: // root can do all this without the page
		return "this page belongs to another user"
	case !p.known && acts:
		return "can't tell which user this request comes from, so nothing was done\n" +
			"use a browser on this machine or through ssh -L, or use the commands"
	}
	return ""
}

// ownerOnly refuses the machine's other users. Only Linux says who they are.
func ownerOnly(next http.Handler) http.Handler {
	if runtime.GOOS != "linux" {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		identify := r.Context().Value(peerKey{}).(func() peer)
		refusal := identify().refusal(os.Getuid(), acts(r))
		if refusal != "" {
			http.Error(w, refusal, http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
