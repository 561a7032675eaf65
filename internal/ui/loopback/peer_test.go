package loopback

import (
	"net"
	"testing"
)

func TestOnlyTheOwnerAndRootAreServed(t *testing.T) {
	const table = `  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode
   0: 0100007F:0050 0100007F:0002 01 00000000:00000000 00:00000000 00000000  1000        0 10 1
   1: 0100007F:0001 0100007F:0050 01 00000000:00000000 00:00000000 00000000  1000        0 11 1
   2: 0100007F:0002 0100007F:0050 01 00000000:00000000 00:00000000 00000000  1001        0 12 1
   3: 0100007F:0003 0100007F:0050 05 00000000:00000000 03:000006B6 00000000     0        0 0 3
   4: 0100007F:0004 0100007F:0050 01 00000000:00000000 00:00000000 00000000     0        0 14 1
   5: 0000000000000000FFFF00000100007F:0005 0000000000000000FFFF00000100007F:0050 01 0:0 0:0 0 1001 0 15 1
`
	at := func(port int) *net.TCPAddr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port} }
	for port, want := range map[int]struct {
		who         string
		reads, acts bool
	}{
		1: {"the owner", true, true},
		2: {"another user", false, false},
		3: {"a socket that is closed", true, false},
		4: {"root", true, true},
		5: {"another user, with an IPv6 socket", false, false},
		6: {"a socket that is not listed", true, false},
	} {
		found := peerIn(table, at(port), at(80))
		reads, acts := found.refusal(1000, false) == "", found.refusal(1000, true) == ""
		if reads != want.reads || acts != want.acts {
			t.Errorf("%s reads: %v, and acts: %v", want.who, reads, acts)
		}
	}
}
