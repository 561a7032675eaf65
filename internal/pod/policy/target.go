package policy

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// A Target is a host and port in their one spelling, which is safe to print.
type Target struct {
	Host string
	Port uint16
}

// ParseTarget reads HOST:PORT.
func ParseTarget(hostport string) (Target, error) {
	host, portText, err := net.SplitHostPort(hostport)
	port, isPort := parsePort(portText)
	host, isHost := canonicalHost(host)
	if err != nil || !isPort || !isHost {
		return Target{}, fmt.Errorf("%.80q is not HOST:PORT", hostport)
	}
	return Target{host, port}, nil
}

// TargetOf returns the host and port of an http or https URL.
func TargetOf(u *url.URL) (Target, error) {
	port := u.Port()
	switch {
	case u.Scheme != "http" && u.Scheme != "https":
		return Target{}, fmt.Errorf("the scheme %.20q is neither http nor https", u.Scheme)
	case port == "" && u.Scheme == "http":
		port = "80"
	case port == "":
		port = "443"
	}
	return ParseTarget(net.JoinHostPort(u.Hostname(), port))
}

func (t Target) String() string { return net.JoinHostPort(t.Host, strconv.Itoa(int(t.Port))) }

// Pattern is the shortest entry of allow_hosts that matches t.
func (t Target) Pattern() string {
	if isWebPort(t.Port) {
		return t.Host
	}
	return t.String()
}

// Address returns the host as an IP address, which is not valid for a name.
func (t Target) Address() netip.Addr {
	addr, _ := netip.ParseAddr(t.Host)
	return addr
}

// IsGateway reports whether a client that ignores NO_PROXY is asking for a route.
func (t Target) IsGateway() bool { return t.String() == Address }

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
