package loopback_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/git-omh/git-omh/internal/ui/loopback"
)

func hello(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("hello")) }

// ask returns the status of a request with these headers, given as names and values in turn.
func ask(t *testing.T, method, address string, headers ...string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	for header := range slices.Chunk(headers, 2) {
		request.Header.Set(header[0], header[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestOnlyThePageItselfMayAct(t *testing.T) {
	server := httptest.NewServer(loopback.Guard(http.HandlerFunc(hello)))
	defer server.Close()
	const kind, json = "Content-Type", "application/json"
	for _, c := range []struct {
		headers []string
		want    int
	}{
		{[]string{kind, json, "Sec-Fetch-Site", "same-origin"}, http.StatusOK},
		{[]string{kind, json, "Origin", server.URL}, http.StatusOK},
		{[]string{kind, json, "Sec-Fetch-Site", "cross-site"}, http.StatusForbidden},
		// This is how a page comes that the agent serves on another port.
		{[]string{kind, json, "Sec-Fetch-Site", "same-site"}, http.StatusForbidden},
		{[]string{kind, json, "Origin", "http://example.test"}, http.StatusForbidden},
		{[]string{kind, json, "Origin", "null"}, http.StatusForbidden},
		{[]string{kind, "text/plain"}, http.StatusUnsupportedMediaType},
		{nil, http.StatusUnsupportedMediaType},
	} {
		if got := ask(t, http.MethodPost, server.URL, c.headers...); got != c.want {
			t.Errorf("%q got %d, want %d", c.headers, got, c.want)
		}
	}
}
