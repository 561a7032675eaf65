package gateway

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func FuzzNoMutationReachesTheForge(f *testing.F) {
	f.Add(`{"query": "{a}", "variables": {"b": 1}}`)
	f.Add(`{"query": "mutation{a}", "QUERY": "{a}"}`)
	f.Add(`{"query": "\u006dutation{a}"}`)
	f.Fuzz(func(t *testing.T, body string) {
		sent, err := readingBody(httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/graphql", strings.NewReader(body)))
		if err != nil {
			return
		}
		var fields map[string]any
		if err := json.Unmarshal(sent, &fields); err != nil {
			return // a number in its variables is too large for Go
		}
		if query, _ := fields["query"].(string); strings.Contains(query, "mutation") {
			t.Errorf("it sends %s", sent)
		}
	})
}

func FuzzFramesAreFoundWhereverReadsDivideThem(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x20\x00\x00\x00\x00csum"+`{"bytes":"e30="}`+"csum"), uint8(4))
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		events := func(size int) (all []string) {
			u := unframer{found: func(event []byte) { all = append(all, string(event)) }}
			for piece := range slices.Chunk(stream, size) {
				u.scan(piece)
			}
			return all
		}
		if whole, divided := events(len(stream)+1), events(int(size)+1); !slices.Equal(whole, divided) {
			t.Errorf("whole it has %q, and divided %q", whole, divided)
		}
	})
}

func FuzzAStreamIsReadOnlyUpToItsEndpoint(f *testing.F) {
	f.Add(": hello\r\n\r\nevent: endpoint\r\ndata: /messages?id=1\r\n\r\ndata: {}\n\n")
	f.Add("data: /other\n\nevent:endpoint\n\n")
	f.Fuzz(func(t *testing.T, text string) {
		stream := bufio.NewReader(strings.NewReader(text))
		named, err := readEndpoint(stream)
		if err != nil {
			return
		}
		rest, _ := io.ReadAll(stream)
		read := strings.TrimSuffix(text, string(rest))
		if !strings.Contains(read, named) || !strings.HasSuffix(strings.ReplaceAll(read, "\r", ""), "\n\n") {
			t.Errorf("%q names %q, and leaves %q", text, named, rest)
		}
	})
}
