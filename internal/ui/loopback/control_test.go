package loopback_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/ui/loopback"
)

// TestMain lets the test binary stand in for the one that Start runs.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		err := loopback.Serve(context.Background(), os.Args[2], loopback.Guard(http.HandlerFunc(hello)))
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
	t.Cleanup(func() { _, _ = loopback.Stop(context.Background(), state) })

	address, err := loopback.Start(t.Context(), state, argv)
	if err != nil {
		t.Fatal(err)
	}
	if again, err := loopback.Start(t.Context(), state, argv); again != address {
		t.Errorf("a second call gave %q, %v; want %q", again, err, address)
	}
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		if status := ask(t, method, address, "Content-Type", "application/json"); status != http.StatusOK {
			t.Errorf("the owner's %s got %d", method, status)
		}
	}
	parsed, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	if status := ask(t, http.MethodGet, "http://"+parsed.Host+"/"); status != http.StatusNotFound {
		t.Errorf("without the secret the status is %d", status)
	}
	for _, want := range []bool{true, false} {
		if stopped, err := loopback.Stop(t.Context(), state); stopped != want || err != nil {
			t.Errorf("Stop gave %v, %v; want %v", stopped, err, want)
		}
	}
}

func TestAnEarlierOmhsServerIsReplaced(t *testing.T) {
	state := t.TempDir()
	argv := []string{os.Args[0], "serve", state}
	t.Cleanup(func() { _, _ = loopback.Stop(context.Background(), state) })
	first, err := loopback.Start(t.Context(), state, argv)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(state, "page.json")
	record, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	earlier := strings.Replace(string(record), `"build"`, `"unknown"`, 1)
	if err := atomicfile.Write(file, []byte(earlier), 0o600); err != nil {
		t.Fatal(err)
	}
	if second, err := loopback.Start(t.Context(), state, argv); second == first || err != nil {
		t.Errorf("got %q, %v", second, err)
	}
}

func TestARecordLeftByACrashIsNotBelieved(t *testing.T) {
	state := t.TempDir()
	record := fmt.Appendf(nil, `{"version": 1, "pid": %d, "address": "stale"}`, os.Getpid())
	if err := atomicfile.Write(filepath.Join(state, "page.json"), record, 0o600); err != nil {
		t.Fatal(err)
	}
	if stopped, err := loopback.Stop(t.Context(), state); stopped || err != nil {
		t.Errorf("Stop gave %v, %v", stopped, err)
	}
	_, err := loopback.Start(t.Context(), state, []string{"sh", "-c", "echo no room; exit 1"})
	if err == nil || !strings.Contains(err.Error(), "no room") {
		t.Errorf("want the server's own words, got %v", err)
	}
}
