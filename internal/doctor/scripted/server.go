package scripted

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// The usage of every reply, fixed so that a test can work out a bill. Input is
// what was not cached, and only Anthropic's protocol reports cache writes.
const (
	InputTokens      = 100
	OutputTokens     = 20
	CacheReadTokens  = 50
	CacheWriteTokens = 10
)

// A Server is a scripted model on loopback.
type Server struct {
	// URL is the base address for all three protocols, without a version.
	URL string

	http     *http.Server
	model    Model
	mu       sync.Mutex
	requests []Request
}

// Start serves model, which is usually a Script's Reply, until Close.
func Start(model Model) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the scripted model: %w", err)
	}
	s := &Server{URL: "http://" + listener.Addr().String(), model: model}
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

// Close stops the server, and ends any stalled reply.
func (s *Server) Close() { _ = s.http.Close() }

// Requests returns every request so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Conversation returns the requests that are not side requests.
func (s *Server) Conversation() []Request { return slices.DeleteFunc(s.Requests(), Request.IsSide) }

// A protocol reads one provider's requests and spells its replies.
type protocol struct {
	name  string
	parse func(*Request) error
	// reply returns the whole reply and its stream. The id is unique to the request.
	reply func(r Request, step Step, id string) (whole any, stream []event)
	// countField names the figure in the reply to a counting request.
	countField string
}

type event struct {
	name string
	data any
}

func protocolOf(path string) (protocol, bool) {
	_, _, inCloud := cloudCall(path)
	switch {
	case inCloud, strings.HasSuffix(path, "/messages"), strings.HasSuffix(path, "/messages/count_tokens"):
		return protocol{"anthropic", parseAnthropic, replyAnthropic, "input_tokens"}, true
	case strings.HasSuffix(path, "/responses"), strings.HasSuffix(path, "/responses/input_tokens"):
		return protocol{"openai", parseOpenAI, replyOpenAI, "input_tokens"}, true
	case strings.HasSuffix(path, "/chat/completions"):
		return protocol{"openai", parseChat, replyChat, ""}, true
	case strings.Contains(path, "/models/") && strings.Contains(path, ":"):
		return protocol{"gemini", parseGemini, replyGemini, "totalTokens"}, true
	}
	return protocol{}, false
}

func (s *Server) serve(w http.ResponseWriter, in *http.Request) {
	body, err := io.ReadAll(in.Body)
	speaks, known := protocolOf(in.URL.Path)
	known = known && in.Method == http.MethodPost
	r := Request{
		Protocol: speaks.name, Method: in.Method, Path: in.URL.Path, Header: in.Header, Body: body, Text: allText(body),
		Counting: strings.HasSuffix(in.URL.Path, "_tokens") || strings.HasSuffix(in.URL.Path, ":countTokens"),
	}
	if known && err == nil {
		err = speaks.parse(&r)
	}
	model, call, inCloud := cloudCall(r.Path)
	if inCloud {
		r.Model = model
	}
	id := s.record(r)
	switch {
	case !known:
		fail(w, http.StatusNotFound, "the scripted model has no "+in.Method+" "+r.Path)
	case err != nil:
		fail(w, http.StatusBadRequest, err.Error())
	case r.Counting:
		writeJSON(w, http.StatusOK, map[string]int{speaks.countField: InputTokens})
	default:
		step := s.model(r)
		if step.Status != 0 {
			fail(w, step.Status, cmp.Or(step.Say, "scripted failure"))
			return
		}
		whole, stream := speaks.reply(r, step.resolve(r), id)
		broken := step.Stall || step.Drop
		switch {
		case call == framedCall:
			writeFrames(w, stream)
		case r.Stream && broken:
			writeEvents(w, stream[:len(stream)/2])
		case r.Stream:
			writeEvents(w, stream)
		case !broken:
			writeJSON(w, http.StatusOK, whole)
		}
		if step.Stall {
			<-in.Context().Done()
		}
		if broken {
			panic(http.ErrAbortHandler)
		}
	}
}

func (s *Server) record(r Request) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	// A resumed conversation holds ids from an earlier server.
	return fmt.Sprintf("%d_%d", r.Turn, len(s.requests))
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(mustJSON(value))
}

func writeEvents(w http.ResponseWriter, events []event) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events {
		if e.name != "" {
			fmt.Fprintf(w, "event: %s\n", e.name)
		}
		data := mustJSON(e.data)
		if _, isEnd := e.data.(endOfChat); isEnd {
			data = []byte("[DONE]")
		}
		fmt.Fprintf(w, "data: %s\n\n", data)
		_ = http.NewResponseController(w).Flush()
	}
}

// fail answers in a shape from which all three providers' clients take the message.
func fail(w http.ResponseWriter, status int, message string) {
	type cause struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	writeJSON(w, status, struct {
		Type  string `json:"type"`
		Error cause  `json:"error"`
	}{"error", cause{"api_error", message}})
}
