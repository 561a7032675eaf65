package gateway

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// A target is a host and port in their one spelling, which is safe to print.
type target struct {
	host string
	port uint16
}

func parseTarget(hostport string) (target, error) {
	host, portText, err := net.SplitHostPort(hostport)
	port, isPort := parsePort(portText)
	host, isHost := canonicalHost(host)
	if err != nil || !isPort || !isHost {
		return target{}, fmt.Errorf("%.80q is not HOST:PORT", hostport)
	}
	return target{host, port}, nil
}

func targetOf(u *url.URL) (target, error) {
	port := u.Port()
	switch {
	case u.Scheme != "http" && u.Scheme != "https":
		return target{}, fmt.Errorf("the scheme %.20q is neither http nor https", u.Scheme)
	case port == "" && u.Scheme == "http":
		port = "80"
	case port == "":
		port = "443"
	}
	return parseTarget(net.JoinHostPort(u.Hostname(), port))
}

func (t target) String() string { return net.JoinHostPort(t.host, strconv.Itoa(int(t.port))) }

// pattern is the shortest entry of allow_hosts that matches t.
func (t target) pattern() string {
	if isWebPort(t.port) {
		return t.host
	}
	return t.String()
}

// address returns the host as an IP address, which is not valid for a name.
func (t target) address() netip.Addr {
	addr, _ := netip.ParseAddr(t.host)
	return addr
}

// isGateway reports whether a client that ignores NO_PROXY is asking for a route.
func (t target) isGateway() bool { return t.String() == Address }

func isWebPort(port uint16) bool { return port == 80 || port == 443 }

func parsePort(text string) (uint16, bool) {
	port, err := strconv.ParseUint(text, 10, 16)
	return uint16(port), err == nil && port != 0
}

func canonicalHost(host string) (string, bool) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.Unmap().String(), addr.Zone() == ""
	}
	if len(host) > 254 || !onlyAlphanumericOr("-_.", host) {
		return "", false
	}
	name := strings.ToLower(strings.TrimSuffix(host, "."))
	last := ""
	for last = range strings.SplitSeq(name, ".") {
		if last == "" {
			return "", false
		}
	}
	// Other resolvers, a company proxy's among them, read 2130706433 and 0x7f.1 as addresses.
	numeric := strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x")
	return name, !numeric
}

func onlyAlphanumericOr(others, text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !alphanumeric && !strings.ContainsRune(others, r)
	})
}
