package review

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/testrepos"
)

func bareSession(t *testing.T) *session.Session {
	return &session.Session{
		Record: session.Record{ID: "s01", Name: "s01"},
		Store:  &session.Store{Home: home.Home{Dir: t.TempDir()}, ID: "repo"},
	}
}

func TestAVerdictVouchesForOneTree(t *testing.T) {
	s := bareSession(t)
	for _, c := range []struct {
		file string
		want State
	}{
		{`{"version": 1, "value": {"tree": "this", "checks": [{"state": "passed"}, {"state": "skipped"}]}}`, Passed},
		{`{"version": 1, "value": {"tree": "this", "checks": [{"state": "passed"}, {"state": "failed"}]}}`, Failed},
		{`{"version": 1, "value": {"tree": "that", "checks": [{"state": "passed"}]}}`, Stale},
		{`{"version": 1, "value": {"tree": "this", "checks": [{"state": "skipped"}]}}`, Missing},
		{`{"version": 2, "value": {"tree": "this", "checks": [{"state": "passed"}]}}`, "newer omh"},
		{`{"version": 1, "val`, "damaged"},
	} {
		must(t, testrepos.Files{VerdictFile(s): c.file}.Write("/"))
		got, err := VerificationOf(s, "this")
		if err != nil && !strings.Contains(err.Error(), string(c.want)) || err == nil && got.State != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.file, got.State, err, c.want)
		}
	}
}

func TestTheHandoffIsReadOnlyFromARealFolder(t *testing.T) {
	outside := t.TempDir()
	must(t,
		os.WriteFile(filepath.Join(outside, "journal"), []byte("omh-handoff-1\x00command\x00outside\x00\x00"), 0o600))
	for name, plant := range map[string]func(path string) error{
		"a link": func(path string) error { return os.Symlink(outside, path) },
		"a pipe": func(path string) error { return syscall.Mkfifo(path, 0o600) },
	} {
		s := bareSession(t)
		dir := filepath.Join(string(s.AgentHome()), ".omh")
		must(t, os.MkdirAll(dir, 0o700))
		must(t, plant(filepath.Join(dir, "state")))
		if block, err := Handoff(s); err == nil {
			t.Errorf("through %s: %q", name, block)
		}
	}
}

func TestATailIsRedactedBeforeItIsCut(t *testing.T) {
	var tail Tail
	_, _ = tail.Write(
		[]byte(strings.Repeat("noise\n", 1e5) + privateKey("secSEC56") + strings.Repeat("é", tailShown/2-70)))
	got := tail.String()
	if strings.Contains(got, "secSEC56") || len(got) > tailShown || !strings.HasPrefix(got, "noise\n") {
		t.Error(got)
	}
}
