package gateway

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/git-omh/git-omh/internal/pod/policy"
)

// withRegistry serves a private registry that redirects to wherever the query says, and a storage host.
func withRegistry(t *testing.T) *rig {
	r := newRig(t)
	r.name("packages.test", "203.0.113.1")
	r.name("storage.test", "203.0.113.2")
	r.name("inner.test", "10.0.0.5")
	echo := func(w http.ResponseWriter, request *http.Request) {
		if next := request.URL.Query().Get("to"); next != "" {
			http.Redirect(w, request, next, http.StatusFound)
			return
		}
		fmt.Fprintf(w, "%s %s with %q", request.Method, request.Host, request.Header.Get("Authorization"))
	}
	r.serve("203.0.113.1:80", echo)
	r.serve("203.0.113.2:80", echo)
	r.push(policy.Policy{Registries: []policy.Registry{
		{URL: "http://packages.test/go", Authorization: "Bearer dummy"},
		{URL: "http://packages.test/acme-*", Authorization: "Bearer for-acme"},
	}})
	return r
}

func TestARegistrysCredentialOnlyReadsBelowItsAddress(t *testing.T) {
	r := withRegistry(t)
	wantIn(t, r.ask("GET http://packages.test/go/a.zip", "").body, `GET packages.test with "Bearer dummy"`)
	wantIn(t, r.ask("GET http://packages.test/acme-app.git/info/refs", "").body, "for-acme")
	for _, line := range []string{
		"PUT http://packages.test/go/a.zip",
		"POST http://packages.test/go/a.git/git-receive-pack",
		"GET http://packages.test/go/a.git/info/refs?service=git-receive-pack",
		"GET http://packages.test/gopher",
		"GET http://packages.test/go/../admin",
		"GET http://packages.test/go/%2e%2e/admin",
		"GET http://packages.test/go/-/npm/v1/tokens",
		"GET http://packages.test/go/api/npm/all/Auth//acme/",
		"GET http://packages.test/other-app/info/refs",
	} {
		if got := r.ask(line, ""); got.code != http.StatusForbidden {
			t.Errorf("%s: %s %s", line, got.status, got.body)
		}
	}
}

func TestARedirectIsFollowedWithoutOpeningItsHost(t *testing.T) {
	r := withRegistry(t)
	got := r.ask("GET http://packages.test/go/a.zip?to=http://storage.test/a", "", "Authorization: the agent's")
	wantIn(t, got.body, `GET storage.test with ""`)
	for _, line := range []string{"GET http://storage.test/a", "PUT http://storage.test/a", "CONNECT storage.test:443"} {
		wantIn(t, r.ask(line, "").status, "403")
	}
}

func TestARedirectToAPrivateAddressIsNotDialled(t *testing.T) {
	r := withRegistry(t)
	got := r.ask("GET http://packages.test/go/a.zip?to=http://inner.test/a", "")
	if got.code == http.StatusOK || slices.Contains(r.questions(), "dial 10.0.0.5:80") {
		t.Errorf("%s, after %q", got.status, r.questions())
	}
}
