package oauth

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/doctor/locked"
)

// endOf follows a login as a browser on another machine does, and returns the address that it can't open.
func endOf(t *testing.T, address string) string {
	t.Helper()
	request, _ := http.NewRequest(http.MethodGet, address, nil)
	reply, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	return reply.Header.Get("Location")
}

func TestEachWayThatALoginEnds(t *testing.T) {
	for name, c := range map[string]struct {
		visit func(address string, pasted chan<- string)
		fault string
	}{
		"a stray request, and then the browser": {visit: func(address string, _ chan<- string) {
			stray := strings.Replace(endOf(t, address), "state=", "state=x", 1)
			go func() {
				endOf(t, stray)
				locked.Browse(address)
			}()
		}},
		"pasted": {visit: func(address string, pasted chan<- string) { pasted <- " " + endOf(t, address) + "\r" }},
		"pasted from another login": {fault: "not the address", visit: func(_ string, pasted chan<- string) {
			pasted <- "http://127.0.0.1/callback?code=a&state=b"
		}},
		"declined": {fault: "refused: access_denied", visit: func(address string, _ chan<- string) {
			asked, _ := url.Parse(address)
			locked.Browse(asked.Query().Get("redirect_uri") + "?error=access_denied&state=" + asked.Query().Get("state"))
		}},
	} {
		server := locked.Start(http.NotFoundHandler())
		defer server.Close()
		pasted := make(chan string, 1)
		granted, err := Flow{
			Server: compose.Server{Name: "tracker", URL: server.URL},
			Visit:  func(address string) { c.visit(address, pasted) },
			Pasted: pasted,
		}.Run(t.Context())
		if c.fault == "" && (err != nil || granted.Token.RefreshToken == "" || granted.Resource != server.URL) {
			t.Errorf("%s: %+v, %v", name, granted, err)
		}
		if c.fault != "" && (err == nil || !strings.Contains(err.Error(), c.fault)) {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}
