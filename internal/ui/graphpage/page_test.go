package graphpage_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/graphtest"
	"github.com/git-omh/git-omh/internal/ui/graphpage"
)

const project = `
-- app/main.js --
import { total } from "../cart/cart.js";
function main() { total(); }
-- cart/cart.js --
export function total() { return tax(); }
function tax() { return 1; }
class Odd {
  "<b>bold</b>"() {}
}
`

// serve shows the project with one session that changed it and one whose overlay is damaged.
func serve(t *testing.T) *httptest.Server {
	t.Helper()
	places, damaged := graphtest.New(t, project), t.TempDir()
	for _, step := range []func(context.Context, graph.Places) error{graph.Index, graph.Refresh} {
		if err := step(t.Context(), places); err != nil {
			t.Fatal(err)
		}
	}
	graphtest.Write(t, places.Project, "app/<i>new.js", "function discount() {}\n")
	graphtest.Write(t, damaged, "tree.json", "{")
	if err := graph.Refresh(t.Context(), places); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(graphpage.Handler(graphpage.Repository{
		Name: "shop", Shared: places.Shared,
		Sessions: func() ([]graphpage.Session, error) {
			return []graphpage.Session{
				{Name: "sale", Overlay: places.Overlay},
				{Name: "damaged", Overlay: damaged},
			}, nil
		},
	}))
	t.Cleanup(server.Close)
	return server
}

func get(t *testing.T, address, host string) (status int, header http.Header, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, response.Header, string(content)
}

func TestOnlyLoopbackNamesAreServed(t *testing.T) {
	server := serve(t)
	for host, want := range map[string]int{
		"127.0.0.1:80": http.StatusOK, "localhost": http.StatusOK,
		"example.test": http.StatusForbidden, "localhost.example.test:80": http.StatusForbidden,
	} {
		status, header, _ := get(t, server.URL+"/api/overview", host)
		if status != want {
			t.Errorf("%s got %d, want %d", host, status, want)
		}
		policy := header.Get("Content-Security-Policy")
		if want == http.StatusOK && !strings.HasPrefix(policy, "default-src 'none'") {
			t.Errorf("the policy is %q", policy)
		}
	}
}
