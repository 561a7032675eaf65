package graphpage_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/dev/podtest"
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

// browse returns the page as Chromium has it once its scripts have run.
func browse(t *testing.T, address string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	home := t.TempDir()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + home,
		"--enable-logging=stderr", "--virtual-time-budget=3000", "--dump-dom", address,
	}
	if os.Getuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	var log strings.Builder
	cmd := exec.CommandContext(ctx, "chromium", args...)
	cmd.Env, cmd.Stderr = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, &log
	page, err := cmd.Output()
	// A script's error and a request that the policy stops both reach the console.
	if err != nil || strings.Contains(log.String(), ":CONSOLE") {
		t.Fatalf("chromium: %v\n%s", err, log.String())
	}
	return string(page)
}

func TestThePageInChromium(t *testing.T) {
	podtest.Slow(t, "needs Chromium")
	server := serve(t)
	for fragment, wants := range map[string][]string{
		"":                          {"<canvas", "2 modules · 2 files · 5 symbols", "Entry points · 1"},
		"q=bold":                    {"Symbols · 1", `>Odd."&lt;b&gt;bold&lt;/b&gt;"<`},
		"file=cart/cart.js&index=1": {"<canvas", "<h1>total</h1>", "Callers · 1", ">main<", "Callees · 1", ">tax<"},
		"session=sale":              {"Changed · 2", ">discount<", ">app/&lt;i&gt;new.js:1<"},
		"session=damaged":           {"Nothing to show", "tree.json"},
	} {
		page := browse(t, server.URL+"/#"+fragment)
		for _, want := range wants {
			if !strings.Contains(page, want) {
				t.Errorf("#%s lacks %q:\n%s", fragment, want, page)
			}
		}
	}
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
