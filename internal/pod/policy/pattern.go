package policy

import (
	"net"
	"net/netip"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// A HostPattern is one entry of allow_hosts.
type HostPattern struct {
	name       string
	subdomains bool
	addresses  netip.Prefix
	port       uint16 // 0 means 80 and 443
	anyPort    bool
}

// ParseHostPattern reads "example.com", "*.example.com" (its subdomains at any
// depth, and not itself), an address, or a range such as "10.1.0.0/16". Each
// means ports 80 and 443, unless ":PORT" or ":*" follows.
func ParseHostPattern(text string) (HostPattern, error) {
	fault := func(cause string) (HostPattern, error) {
		return HostPattern{}, notice.Errorf("%q %s", text, cause).
			Hinting("write example.com, *.example.com, example.com:8443, example.com:* or 10.1.2.3:5432")
	}
	if strings.Contains(text, "://") {
		return fault("is a URL, and only its host is wanted")
	}
	var p HostPattern
	host, port, err := net.SplitHostPort(text)
	ok := true
	switch {
	case err != nil:
		host = strings.TrimSuffix(strings.TrimPrefix(text, "["), "]")
	case port == "*":
		p.anyPort = true
	default:
		p.port, ok = parsePort(port)
	}
	if !ok {
		return fault("has a port that is not between 1 and 65535")
	}
	if host == "*" {
		return fault(`matches every host, which network = "open" is for`)
	}
	if prefix, err := netip.ParsePrefix(host); err == nil {
		p.addresses = prefix.Masked()
		return p, nil
	}
	host, p.subdomains = strings.CutPrefix(host, "*.")
	p.name, ok = canonicalHost(host)
	addr, err := netip.ParseAddr(p.name)
	if !ok || err == nil && p.subdomains {
		return fault("is not a host name, a wildcard or an address")
	}
	if err == nil {
		p.name, p.addresses = "", netip.PrefixFrom(addr, addr.BitLen())
	}
	return p, nil
}

func (p HostPattern) matches(t Target) bool {
	if addr := t.Address(); addr.IsValid() {
		return p.lists(addr, t.Port)
	}
	if p.subdomains {
		return p.hasPort(t.Port) && strings.HasSuffix(t.Host, "."+p.name)
	}
	return p.hasPort(t.Port) && t.Host == p.name
}

// lists reports whether the user wrote the address itself, rather than a name
// whose owner can point it anywhere.
func (p HostPattern) lists(addr netip.Addr, port uint16) bool {
	localhost := p.name == "localhost" && !p.subdomains && addr.IsLoopback()
	return p.hasPort(port) && (localhost || p.addresses.Contains(addr))
}

func (p HostPattern) hasPort(port uint16) bool {
	return p.anyPort || p.port == port || p.port == 0 && isWebPort(port)
}
