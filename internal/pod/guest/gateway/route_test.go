package gateway

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/traffic"
)

const key = "dummy-key"

func modelPolicy(protocol policy.Protocol, upstream string) policy.Policy {
	return policy.Policy{Network: policy.None, Routes: []policy.Route{{
		Name:     "m",
		Upstream: upstream,
		Paths:    policy.Endpoints(protocol),
		Protocol: protocol,
		Headers:  map[string]string{"X-Api-Key": key},
	}}}
}

func echo(w http.ResponseWriter, in *http.Request) {
	fmt.Fprintf(w, "%s%s key=%s auth=%s.",
		in.Host, in.RequestURI, in.Header.Get("X-Api-Key"), in.Header.Get("Authorization"))
}

func TestRouteSwapsCredentials(t *testing.T) {
	r := newRig(t)
	r.serve("127.0.0.1:8080", echo)
	pushed := modelPolicy(policy.Anthropic, "http://127.0.0.1:8080/llm/v1/")
	r.push(pushed)
	const want = "127.0.0.1:8080/llm/v1/messages?beta=true key=dummy-key auth=."
	const path = "/route/m/v1/messages?beta=true&key=own&$httpMethod=GET"
	for _, line := range []string{"POST " + path, "POST http://" + policy.Address + path} {
		wantIn(t, r.ask(line, "{}", "Authorization: own", "X-Api-Key: own", "Connection: X-Api-Key").body, want)
	}
	_, _, tunnel := r.connect(policy.Address, "POST "+path+" HTTP/1.1\r\nHost: any\r\n\r\n")
	wantIn(t, readAnswer(t, tunnel).body, want)
	if log, _ := os.ReadFile(filepath.Join(r.dir, "log")); len(log) == 0 || strings.Contains(string(log), key) {
		t.Errorf("log: %s", log)
	}

	pushed.Routes[0].KeepCredentials = true
	r.push(pushed)
	wantIn(t, r.ask("POST "+path, "{}", "Authorization: own").body, "auth=own.")
}

func TestRouteServesOnlyItsEndpoints(t *testing.T) {
	r := newRig(t)
	pushed := modelPolicy(policy.Anthropic, "http://model.test")
	pushed.Routes = append(pushed.Routes, policy.Route{Name: "mcp", Upstream: "http://mcp.test/rpc?token=t"})
	r.push(pushed)
	for _, line := range []string{
		"POST /route/m/v1/files", "GET /route/m/v1/messages", "POST /route/m/v1/messages/batches", "POST /route/m",
		"GET /route/m/v1/models/..", "GET /route/m/v1/models/%2e%2e", "GET /route/m/v1/models/a%2f..%2f..%2ffiles",
		`GET /route/m/v1/models/..\files`, "GET /route/m/v1/models/..;", "POST /route/m//v1/messages",
		"POST /route/mcp/admin", "TRACE /route/mcp",
	} {
		wantIn(t, r.ask(line, "").status, "403")
	}
	wantIn(t, r.ask("GET /route/other/v1/models", "").status, "404")
	if asked := r.questions(); len(asked) > 0 {
		t.Errorf("the gateway did %q", asked)
	}
	r.serve("mcp.test:80", echo)
	wantIn(t, r.ask("POST /route/mcp?token=own", "{}").body, "mcp.test/rpc?token=t key= ")
}

func TestRouteFollowsNoRedirect(t *testing.T) {
	r := newRig(t)
	r.serve("model.test:80", func(w http.ResponseWriter, in *http.Request) {
		http.Redirect(w, in, "http://elsewhere.test/", http.StatusTemporaryRedirect)
	})
	r.push(modelPolicy(policy.Anthropic, "http://model.test"))
	wantIn(t, r.ask("POST /route/m/v1/messages", "{}").body, "redirects to", "elsewhere.test")
	if asked := r.questions(); len(asked) != 1 {
		t.Errorf("the gateway did %q", asked)
	}
}

func TestGzipStreamPassesEventByEventAndIsMetered(t *testing.T) {
	r := newRig(t)
	seen := make(chan struct{})
	r.serve("model.test:80", func(w http.ResponseWriter, in *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("Content-Encoding", in.Header.Get("Accept-Encoding"))
		zipped := gzip.NewWriter(w)
		defer zipped.Close()
		fmt.Fprint(zipped, "data: first\n\n")
		zipped.Flush()
		w.(http.Flusher).Flush()
		<-seen
		fmt.Fprint(zipped, `data: {"usage":{"output_tokens":7}}`+"\n\n")
	})
	r.push(modelPolicy(policy.Anthropic, "http://model.test"))
	reply, err := r.client.Post(policy.RouteURL("m")+"/v1/messages", "application/json", strings.NewReader("{}"))
	must(t, err)
	defer reply.Body.Close()
	lines := bufio.NewScanner(reply.Body)
	lines.Scan()
	close(seen)
	wantIn(t, lines.Text(), "data: first")
	for lines.Scan() {
		must(t, lines.Err())
	}
	if usage := r.log().Usage(); usage.Output.String() != "7" || usage.Input.String() != "unknown" {
		t.Errorf("usage %+v", usage)
	}
}

type modelCall struct {
	protocol   policy.Protocol
	path, body string
}

func modelCalls(stream bool) []modelCall {
	body, method := fmt.Sprintf(`{"model":"mini","stream":%t}`, stream), "generateContent"
	if stream {
		method = "streamGenerateContent?alt=sse"
	}
	return []modelCall{{policy.Anthropic, "/v1/messages", body}, {policy.OpenAI, "/responses", body}, {
		policy.Gemini, "/v1beta/models/mini:" + method, body,
	}}
}

func scriptedRig(t *testing.T, protocol policy.Protocol, step scripted.Step, tune ...func(*gateway)) *rig {
	model, err := scripted.Start(func(scripted.Request) scripted.Step { return step })
	must(t, err)
	t.Cleanup(model.Close)
	r := newRig(t, tune...)
	r.place("model.test:80", model.URL)
	r.push(modelPolicy(protocol, "http://model.test"))
	return r
}

func TestEveryProtocolIsMeteredAlike(t *testing.T) {
	for _, call := range append(modelCalls(true), modelCalls(false)...) {
		r := scriptedRig(t, call.protocol, scripted.Say(`"usage":{"input_tokens":9}`))
		r.ask("POST /route/m"+call.path, call.body)
		r.ask("POST /route/m/v1/messages/count_tokens", call.body)
		want := traffic.Usage{
			Replies:    1,
			Input:      traffic.Tokens{Sum: scripted.InputTokens},
			Output:     traffic.Tokens{Sum: scripted.OutputTokens},
			CacheRead:  traffic.Tokens{Sum: scripted.CacheReadTokens},
			CacheWrite: traffic.Tokens{Unknown: 1},
		}
		if call.protocol == policy.Anthropic {
			want.CacheWrite = traffic.Tokens{Sum: scripted.CacheWriteTokens}
		}
		if got := r.log().UsageByModel(); len(got) != 1 || got["mini"] != want {
			t.Errorf("%+v: %+v", call, got)
		}
	}
}

func TestBrokenReplyIsExplained(t *testing.T) {
	impatient := func(g *gateway) { g.patience = 200 * time.Millisecond }
	for _, call := range append(modelCalls(true), modelCalls(false)[0]) {
		stalled := scriptedRig(t, call.protocol, scripted.Step{Stall: true}, impatient)
		wantIn(t, stalled.ask("POST /route/m"+call.path, call.body).body, `"error"`,
			"model.test: it sent nothing for 200ms")

		dropped := scriptedRig(t, call.protocol, scripted.Step{Drop: true})
		wantIn(t, dropped.ask("POST /route/m"+call.path, call.body).body, `"error"`, "from model.test", "EOF")
		log := dropped.log()
		if len(log) != 1 || log[0].Reason == "" || log[0].Usage.Replies > 0 && log[0].Usage.Output.Known() {
			t.Errorf("%+v: log %+v", call, log)
		}
	}
}

func FuzzRequest(f *testing.F) {
	for _, seed := range []string{
		"GET /route/m/v1/models/a", "GET /route/m/v1/models/%2e%2e", "GET /route/m/../m/v1/files",
		"GET //other.test/route/m/v1/models",
		"CONNECT other.test:443", "CONNECT [::1%25lo]:80", "CONNECT :", "GET http://model.test/v1/files",
		"GET http://a@127.0.0.1:7411/route/m/v1/models", "OPTIONS *",
	} {
		f.Add(seed)
	}
	r := newRig(f)
	r.serve("model.test:80", func(w http.ResponseWriter, in *http.Request) {
		path, _, _ := strings.Cut(in.RequestURI, "?")
		model, isModels := strings.CutPrefix(path, "/v1/models")
		plain := strings.LastIndex(model, "/") <= 0 && model != "/.." && !strings.ContainsAny(model, `%\;`)
		if (!isModels || !plain) && path != "/v1/messages" && path != "/v1/messages/count_tokens" {
			fmt.Fprint(w, key)
		}
	})
	r.push(modelPolicy(policy.Anthropic, "http://model.test"))
	f.Fuzz(func(t *testing.T, line string) {
		conn := r.socket(policy.Socket)
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(time.Second))
		fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: any\r\nConnection: close\r\n\r\n", line)
		var reply strings.Builder
		_, _ = bufio.NewReader(conn).WriteTo(&reply)
		if strings.Contains(reply.String(), key) {
			t.Errorf("%q reached a path that is no endpoint", line)
		}
		for _, question := range r.questions() {
			if question != "dial model.test:80" {
				t.Fatalf("%q made the gateway %s", line, question)
			}
		}
	})
}
