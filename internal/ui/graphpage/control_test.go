package graphpage_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/feature/graph/graphtest"
	"github.com/git-omh/git-omh/internal/ui/graphpage"
)

// TestMain lets the test binary stand in for the one that Start runs.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		err := graphpage.Serve(context.Background(), os.Args[2], graphpage.Handler(graphpage.Repository{}))
		if err != nil {
			fmt.Println(err)
		}
		return
	}
	m.Run()
}

func TestOneServerStartsAndStops(t *testing.T) {
	state := t.TempDir()
	argv := []string{os.Args[0], "serve", state}
	t.Cleanup(func() { _, _ = graphpage.Stop(context.Background(), state) })

	address, err := graphpage.Start(t.Context(), state, argv)
	if err != nil {
		t.Fatal(err)
	}
	if again, err := graphpage.Start(t.Context(), state, argv); again != address {
		t.Errorf("a second call gave %q, %v; want %q", again, err, address)
	}
	if _, _, body := get(t, address, ""); !strings.Contains(body, "<title>Code graph") {
		t.Errorf("the page is %q", body)
	}
	parsed, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	if status, _, _ := get(t, "http://"+parsed.Host+"/", ""); status != http.StatusNotFound {
		t.Errorf("without the secret the status is %d", status)
	}
	for _, want := range []bool{true, false} {
		if stopped, err := graphpage.Stop(t.Context(), state); stopped != want || err != nil {
			t.Errorf("Stop gave %v, %v; want %v", stopped, err, want)
		}
	}
}

func TestARecordLeftByACrashIsNotBelieved(t *testing.T) {
	state := t.TempDir()
	graphtest.Write(t, state, "page.json", fmt.Sprintf(`{"version": 1, "pid": %d, "address": "stale"}`, os.Getpid()))
	if stopped, err := graphpage.Stop(t.Context(), state); stopped || err != nil {
		t.Errorf("Stop gave %v, %v", stopped, err)
	}
	_, err := graphpage.Start(t.Context(), state, []string{"sh", "-c", "echo no room; exit 1"})
	if err == nil || !strings.Contains(err.Error(), "no room") {
		t.Errorf("want the server's own words, got %v", err)
	}
}
