package gateway

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/pod/policy"
)

func TestPolicyDecidesWhatIsDialled(t *testing.T) {
	allow := func(hosts ...string) policy.Policy { return policy.Policy{AllowHosts: hosts} }
	open := policy.Policy{Network: policy.Open}
	for _, c := range []struct {
		pushed          policy.Policy
		target, dialled string
	}{
		{allow("pub.test"), "PUB.test.:443", "203.0.113.1:443"},
		{allow("pub.test"), "pub.test:22", ""},
		{allow("pub.test:22"), "pub.test:22", "203.0.113.1:22"},
		{allow("pub.test:*"), "pub.test:9", "203.0.113.1:9"},
		{allow("*.pub.test"), "a.b.pub.test:443", "203.0.113.2:443"},
		{allow("*.pub.test"), "pub.test:443", ""},
		{allow("*.pub.test"), "notpub.test:443", ""},
		{allow("pub.test"), "203.0.113.1:443", ""},
		{allow("inner.test"), "inner.test:443", ""},
		{allow("inner.test", "10.0.0.5"), "inner.test:443", "10.0.0.5:443"},
		{allow("inner.test", "10.0.0.0/8:*"), "inner.test:443", "10.0.0.5:443"},
		{allow("mixed.test"), "mixed.test:443", "203.0.113.3:443"},
		{allow("localhost:3000"), "localhost:3001", ""},
		{allow("[fd00::1]:80"), "[fd00::1]:80", "[fd00::1]:80"},
		{open, "pub.test:22", "203.0.113.1:22"},
		{open, "[64:ff9b::cb00:7101]:443", "[64:ff9b::cb00:7101]:443"},
		{open, "inner.test:443", ""},
		{open, "localhost:80", ""},
		{open, "0.0.0.0:80", ""},
		{open, "169.254.1.1:80", ""},
		{open, "100.64.0.1:80", ""},
		{open, "203.0.113.99:80", ""},
		{open, "[::1]:80", ""},
		{open, "[::]:80", ""},
		{open, "[::ffff:10.0.0.5]:80", ""},
		{open, "[64:ff9b::a00:5]:80", ""},
		{open, "[fe80::1]:80", ""},
		{policy.Policy{TrustedHosts: []string{"inner.test"}}, "inner.test:443", "10.0.0.5:443"},
		{policy.Policy{Network: policy.None, TrustedHosts: []string{"inner.test"}}, "inner.test:443", ""},
		{policy.Policy{Network: policy.None, AllowHosts: []string{"pub.test"}}, "pub.test:443", ""},
		{policy.Policy{Forwards: []string{"127.0.0.1:5432"}}, "127.0.0.1:5432", "127.0.0.1:5432"},
		{policy.Policy{Forwards: []string{"127.0.0.1:5432"}}, "127.0.0.1:5433", ""},
	} {
		t.Run(c.target, func(t *testing.T) {
			r := newRig(t)
			r.name("pub.test", "203.0.113.1")
			r.name("notpub.test", "203.0.113.1")
			r.name("a.b.pub.test", "203.0.113.2")
			r.name("inner.test", "10.0.0.5")
			r.name("mixed.test", "127.0.0.1", "203.0.113.3")
			r.push(c.pushed)
			status, _, _ := r.connect(c.target, "")
			dialled := ""
			for _, question := range r.questions() {
				if address, ok := strings.CutPrefix(question, "dial "); ok {
					dialled += address
				}
			}
			if dialled != c.dialled || strings.Contains(status, " 403 ") != (c.dialled == "") {
				t.Errorf("%+v dialled %q, want %q; %s", c.pushed, dialled, c.dialled, status)
			}
		})
	}
}

func TestRefusalNamesTheWayOutAndLooksNothingUp(t *testing.T) {
	r := newRig(t)
	r.push(policy.Policy{})
	for _, line := range []string{"CONNECT away.test:443", "POST http://away.test/secret?token=x"} {
		got := r.ask(line, "")
		wantIn(t, got.status, "403", "allow_hosts", "git omh net allow away.test")
		wantIn(t, got.body, "allow_hosts", "git omh net allow away.test")
	}
	if asked := r.questions(); len(asked) > 0 {
		t.Errorf("the gateway did %q", asked)
	}
	if refused := r.log().Refused(); len(refused) != 1 || refused[0].Host != "away.test" || refused[0].Count != 2 {
		t.Errorf("refused: %+v", refused)
	}
}

func TestTunnelFallsBackAndKeepsEarlyBytes(t *testing.T) {
	r := newRig(t)
	r.name("pub.test", "2001:db8::1", "203.0.113.1")
	r.serve("203.0.113.1:443", hello)
	r.push(policy.Policy{AllowHosts: []string{"pub.test"}})
	_, conn, reader := r.connect("pub.test:443", getRoot)
	must(t, conn.(*net.UnixConn).CloseWrite())
	if got := readAnswer(t, reader); got.body != "hello" {
		t.Errorf("got %+v", got)
	}
}

func TestPlainRequestGoesToTheCheckedAddress(t *testing.T) {
	r := newRig(t)
	r.name("pub.test", "203.0.113.1")
	r.serve("203.0.113.1:80", func(w http.ResponseWriter, in *http.Request) {
		body, _ := io.ReadAll(in.Body)
		fmt.Fprintf(w, "%s %s %s %q", in.Host, in.RequestURI, body, in.Header["Proxy-Authorization"])
	})
	r.push(policy.Policy{AllowHosts: []string{"pub.test"}})
	got := r.ask("POST http://pub.test/a%2Fb?x=1;y", "body", "Proxy-Authorization: p")
	if got.body != "pub.test /a%2Fb?x=1;y body []" {
		t.Errorf("got %+v", got)
	}
	if asked := r.questions(); !slices.Equal(asked, []string{"lookup pub.test", "dial 203.0.113.1:80"}) {
		t.Errorf("the gateway did %q", asked)
	}
}

func TestNewPolicyClosesOnlyTheTunnelsItForbids(t *testing.T) {
	r := newRig(t)
	r.name("kept.test", "203.0.113.1")
	r.name("gone.test", "203.0.113.1")
	r.serve("203.0.113.1:443", hello)
	r.push(policy.Policy{Network: policy.Open})
	_, kept, keptReader := r.connect("kept.test:443", "")
	_, _, goneReader := r.connect("gone.test:443", "")
	r.push(policy.Policy{AllowHosts: []string{"kept.test"}})
	if _, err := goneReader.ReadByte(); err != io.EOF {
		t.Errorf("the forbidden tunnel gave %v", err)
	}
	fmt.Fprint(kept, getRoot)
	wantIn(t, readAnswer(t, keptReader).body, "hello")
}

func TestCompanyProxyIsChained(t *testing.T) {
	r := newRig(t)
	r.name("inner.test", "10.0.0.5")
	r.name("direct.test", "203.0.113.1")
	r.serve("203.0.113.1:80", hello)
	r.serve("proxy.test:3128", func(w http.ResponseWriter, in *http.Request) {
		seen := fmt.Sprintln(in.Method, in.RequestURI, in.Header.Get("Proxy-Authorization"))
		switch {
		case in.Host == "banned.test:443":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case in.Method == http.MethodConnect:
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprint(conn, established, seen)
			conn.Close()
		default:
			fmt.Fprint(w, seen)
		}
	})
	r.push(policy.Policy{
		Network: policy.Open,
		Proxy:   policy.Proxy{URL: "u:p@proxy.test:3128", NoProxy: "direct.test"},
		Routes:  []policy.Route{{Name: "m", Upstream: "http://mcp.test/x"}},
	})

	_, _, reader := r.connect("outer.test:443", "")
	line, _ := reader.ReadString('\n')
	wantIn(t, line, "CONNECT outer.test:443 Basic dTpw")
	wantIn(t, r.ask("GET http://outer.test/a", "").body, "GET http://outer.test/a Basic dTpw")
	wantIn(t, r.ask("GET /route/m", "").body, "GET http://mcp.test/x Basic dTpw")
	wantIn(t, r.ask("GET http://direct.test/", "").body, "hello")
	wantIn(t, r.ask("CONNECT inner.test:443", "").status, "403", "git omh net allow 10.0.0.5")
	wantIn(t, r.ask("CONNECT banned.test:443", "").status, "502", "proxy.test:3128", "407")
	wantIn(t, r.ask("CONNECT 0x7f.1:443", "").status, "400")
}

func TestBadPatternsAreExplained(t *testing.T) {
	for pattern, cause := range map[string]string{
		"https://a.test": "URL", "a.test:0": "port", "a.test:http": "port", "*": "open", "*:443": "open",
		"":         "host name",
		"a.*.test": "host name", "a.test/path": "host name", "*.10.0.0.1": "host name", "127.1": "host name",
		"a..test": "host name",
	} {
		if _, err := policy.ParseHostPattern(pattern); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v", pattern, err)
		}
	}
}
