package gateway

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/pod/policy"
)

func TestRequestWaitsForTheFirstPolicy(t *testing.T) {
	r := newRig(t)
	r.serve("mcp.test:80", hello)
	conn := r.socket(policy.Socket)
	defer conn.Close()
	fmt.Fprint(conn, "GET /route/m HTTP/1.1\r\nHost: any\r\n\r\n")
	r.push(policy.Policy{Routes: []policy.Route{{Name: "m", Upstream: "http://mcp.test"}}})
	wantIn(t, readAnswer(t, bufio.NewReader(conn)).body, "hello")

	forgotten := newRig(t, func(g *gateway) { g.policyWait = time.Millisecond })
	wantIn(t, forgotten.ask("GET /route/m", "").body, "no policy")
}

func TestGatewayEndsWithItsLifeline(t *testing.T) {
	r := newRig(t)
	lifeline := r.socket(policy.LifelineSocket)
	r.push(policy.Policy{})
	lifeline.Close()
	must(t, <-r.ended)
}

func TestGatewayGivesUpWhenNobodyComes(t *testing.T) {
	dir := t.TempDir()
	err := newGateway(outside{}, nil).run(t.Context(), dir, dir, time.Millisecond)
	wantIn(t, fmt.Sprint(err), "did not start")
}

func TestBadPolicyIsRejectedWithoutItsSecrets(t *testing.T) {
	for cause, pushed := range map[string]policy.Policy{
		"network":       {Network: "some"},
		"allow_hosts":   {AllowHosts: []string{"a b"}},
		"forward_ports": {Forwards: []string{"5432"}},
		"proxy":         {Proxy: policy.Proxy{URL: "socks5://u:" + key + "@proxy.test"}},
		"address":       {Routes: []policy.Route{{Name: "m", Upstream: "model.test/?key=" + key}}},
		"line break": {Routes: []policy.Route{
			{Name: "m", Upstream: "http://model.test", Headers: map[string]string{"A": key + "\n"}},
		}},
		"two routes": {Routes: []policy.Route{
			{Name: "m", Upstream: "http://a.test"}, {Name: "m", Upstream: "http://b.test"},
		}},
	} {
		if text := fmt.Sprint(pushed.Validate()); !strings.Contains(text, cause) || strings.Contains(text, key) {
			t.Errorf("%s: %s", cause, text)
		}
	}
}
