package policy

import (
	"net/netip"
	"slices"
	"sync"
)

var specialRanges = sync.OnceValue(func() []netip.Prefix {
	var ranges []netip.Prefix
	for _, text := range []string{
		"0.0.0.0/8",        // "this network", which Linux takes for loopback
		"100.64.0.0/10",    // carrier-grade NAT, and mesh VPNs
		"168.63.129.16/32", // Azure's host agent
		"192.0.0.0/24",     // protocol assignments
		"198.18.0.0/15",    // benchmarking
		"240.0.0.0/4",      // reserved
		"::/96",            // IPv4-compatible
		"::ffff:0:0:0/96",  // IPv4-translated
		"64:ff9b:1::/48",   // local NAT64
		"2001::/32",        // Teredo
		"2002::/16",        // 6to4
		"fec0::/10",        // site-local
	} {
		ranges = append(ranges, netip.MustParsePrefix(text))
	}
	return ranges
})

// isPublic reports whether addr is out on the internet, and not on this
// machine or its networks.
func isPublic(addr netip.Addr) bool {
	if netip.MustParsePrefix("64:ff9b::/96").Contains(addr) {
		// An IPv6-only network reaches all of IPv4 through this range.
		bytes := addr.As16()
		addr = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	special := slices.ContainsFunc(specialRanges(), func(p netip.Prefix) bool { return p.Contains(addr) })
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !special
}
