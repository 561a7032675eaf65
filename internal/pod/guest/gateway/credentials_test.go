package gateway

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/grant"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

func (r *rig) control() client.Gateway {
	return client.Gateway{Dial: unixsock.Dialer(filepath.Join(r.dir, policy.ControlSocket))}
}

func serverPolicy(route policy.Route) policy.Policy {
	route.Name, route.Server, route.Upstream = "s", "tracker", "http://mcp.test/rpc"
	return policy.Policy{Network: policy.None, Routes: []policy.Route{route}}
}

func TestARefusedKeyIsRenewedOnceAndSentAgain(t *testing.T) {
	r := newRig(t)
	var good atomic.Value
	good.Store("second")
	r.serve("model.test:80", func(w http.ResponseWriter, in *http.Request) {
		if in.Header.Get("X-Api-Key") != good.Load() {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.Copy(w, in.Body)
	})
	pushed := modelPolicy(policy.Anthropic, "http://model.test")
	pushed.Routes[0].Renewal = "ours"
	r.push(pushed)
	var runs atomic.Int32
	second := func() policy.Key {
		runs.Add(1)
		return policy.Key{Headers: map[string]string{"X-Api-Key": "second"}}
	}
	must(t, r.control().Renew(t.Context(), "another launch's", second))
	ended := make(chan error)
	go func() { ended <- r.control().Renew(t.Context(), "ours", second) }()

	if got := r.ask("POST /route/m/v1/messages", "the body"); got.code != http.StatusOK || got.body != "the body" {
		t.Errorf("the request that met the expired key: %+v", got)
	}
	_, err := r.control().PushKeepingRoutes(t.Context(), policy.Policy{Network: policy.Open})
	must(t, err)
	wantIn(t, r.ask("POST /route/m/v1/messages", "{}").status, "200")
	good.Store("none")
	wantIn(t, r.ask("POST /route/m/v1/messages", "{}").status, "401")
	if runs.Load() != 1 {
		t.Errorf("the command ran %d times", runs.Load())
	}

	r.push(modelPolicy(policy.Anthropic, "http://model.test"))
	must(t, <-ended)
}

func TestAServersRedirectIsFollowedOnlyWithinItsOrigin(t *testing.T) {
	r := newRig(t)
	r.serve("mcp.test:80", func(w http.ResponseWriter, in *http.Request) {
		if in.URL.Path == "/rpc" || in.URL.Path == "/loop" {
			http.Redirect(w, in, in.Header.Get("X-To"), http.StatusTemporaryRedirect)
			return
		}
		echo(w, in)
		_, _ = io.Copy(w, in.Body)
	})
	r.push(serverPolicy(policy.Route{Headers: map[string]string{"X-Api-Key": key}}))
	wantIn(t, r.ask("POST /route/s", "the body", "X-To: /rpc/").body, "mcp.test/rpc/ key="+key, "the body")
	for _, to := range []string{"http://other.test/", "http://mcp.test:81/", "https://mcp.test:80/", "/loop"} {
		wantIn(t, r.ask("POST /route/s", "{}", "X-To: "+to).body, "a key never follows a redirect")
	}
	if asked := slices.Compact(r.questions()); !slices.Equal(asked, []string{"dial mcp.test:80"}) {
		t.Errorf("the gateway did %q", asked)
	}
}

func TestALoginThatHasEndedNamesTheCommand(t *testing.T) {
	r := newRig(t)
	r.serve("mcp.test:80", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	var status atomic.Int32
	r.serve("login.test:80", func(w http.ResponseWriter, in *http.Request) {
		http.Error(w, in.FormValue("refresh_token"), int(status.Load()))
	})
	dir := t.TempDir()
	expired := oauth2.Token{AccessToken: "old", RefreshToken: "s3cr3t", Expiry: time.Now().Add(-time.Hour)}
	must(t, grant.Dir(dir).Save(t.Context(), grant.Grant{TokenURL: "http://login.test/token", Token: expired}))
	r.push(serverPolicy(policy.Route{Login: dir}))
	for code, want := range map[int32]string{400: "git omh auth mcp tracker", 503: "refresh with status 503"} {
		status.Store(code)
		got := r.ask("POST /route/s", "{}")
		wantIn(t, got.body, want)
		if got.code == http.StatusUnauthorized || strings.Contains(got.body, "s3cr3t") {
			t.Errorf("the agent got %+v", got)
		}
	}
}

func TestAnSSEServerTakesMessagesOnlyWhereItSaid(t *testing.T) {
	r := newRig(t)
	r.serve("mcp.test:80", func(w http.ResponseWriter, in *http.Request) {
		if in.Method == http.MethodPost {
			echo(w, in)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, ": hello\r\n\r\nevent: endpoint\r\ndata: %s\r\n\r\ndata: next\n", in.Header.Get("X-To"))
		_ = http.NewResponseController(w).Flush()
		<-in.Context().Done()
	})
	r.push(serverPolicy(policy.Route{SSE: true, Headers: map[string]string{"X-Api-Key": key}}))
	conn := r.socket(policy.Socket)
	defer conn.Close()
	fmt.Fprint(conn, "GET /route/s HTTP/1.1\r\nHost: any\r\nX-To: /messages?session=7\r\n\r\n")
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // it has no end
	must(t, err)
	stream := bufio.NewReader(reply.Body)
	inbox, err := readEndpoint(stream)
	must(t, err)
	next, _ := stream.ReadString('\n')
	wantIn(t, next, "data: next")

	wantIn(t, r.ask("POST "+inbox+"?session=8", "{}").body, "mcp.test/messages?session=7 key="+key)
	wantIn(t, r.ask("POST /route/s/messages?session=7", "{}").status, "403")
	wantIn(t, r.ask("GET /route/s", "", "X-To: http://other.test/messages").body, "another origin")
}

func TestBedrocksStreamIsMeteredHoweverItIsCut(t *testing.T) {
	stream := slices.Concat(
		scripted.Frame([]byte(`{"message": {"model": "m", "usage": {"input_tokens": 7}}}`)),
		scripted.Frame([]byte(`{"usage": {"output_tokens": 9}}`)),
		[]byte("what is no frame is passed over"),
	)
	for size := 1; size <= len(stream); size++ {
		m := newMeter(policy.Anthropic, false)
		frames := unframer{found: m.scan}
		for piece := range slices.Chunk(stream, size) {
			frames.scan(piece)
		}
		if usage := m.usage(); m.model != "m" || usage.Input.Sum != 7 || usage.Output.Sum != 9 {
			t.Fatalf("in pieces of %d: %s %+v", size, m.model, usage)
		}
	}
}

func TestAResourceNameStaysOneSegment(t *testing.T) {
	r := newRig(t)
	r.serve("model.test:80", echo)
	pushed := modelPolicy(policy.Anthropic, "http://model.test")
	pushed.Routes[0].Paths = []string{"POST /model/*/invoke"}
	r.push(pushed)
	const path = "/model/arn:aws:bedrock:r:1:profile%2Fx/invoke"
	wantIn(t, r.ask("POST /route/m"+path, "{}").body, "model.test"+path)
	for _, model := range []string{"arn:%2F..%2F..%2Ffiles", "arn:%2F%2E%2E", "x%2Fy"} {
		wantIn(t, r.ask("POST /route/m/model/"+model+"/invoke", "{}").status, "403")
	}
}

func TestOnlyRepliesAreMetered(t *testing.T) {
	for rest, protocol := range map[string]policy.Protocol{
		"/v1internal:loadCodeAssist": policy.Gemini, "/v1internal:recordCodeAssistMetrics": policy.Gemini,
		"/alpha/search": policy.OpenAI, "/model/m/count-tokens": policy.Anthropic,
	} {
		route := policy.CheckedRoute{Route: policy.Route{Protocol: protocol}}
		if route.Bills(http.MethodPost, rest) || !route.Bills(http.MethodPost, "/v1internal:streamGenerateContent") {
			t.Errorf("%s is metered, or a reply is not", rest)
		}
	}
}
