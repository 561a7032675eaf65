package main

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/dev/npmtest"
	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/dev/support"
	"github.com/git-omh/git-omh/internal/doctor"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/testrepos"
)

func result(version string, statuses ...doctor.Status) doctor.Result {
	r := doctor.Result{Harness: "pi", Version: version, Tier: doctor.Enforces}
	for i, status := range statuses {
		r.Rows = append(r.Rows, doctor.Row{Name: []string{"skill", "subagent"}[i], Status: status})
	}
	return r
}

func TestWhatCountsAsLess(t *testing.T) {
	before := result("1", doctor.Proved, doctor.Dropped)
	for want, after := range map[string]doctor.Result{
		"":                  result("2", doctor.Proved, doctor.Proved),
		"skill (dropped)":   result("2", doctor.Dropped, doctor.Proved),
		"skill (not tried)": result("2"),
		"subagent (failed)": result("2", doctor.Proved, doctor.Failed),
	} {
		if got := strings.TrimSuffix(strings.Join(losses(before, after), "; "), ": "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPinMovesOnlyIfDoctorProvesNoLess(t *testing.T) {
	podtest.Slow(t, "runs npm")
	pi, err := adapters.Load(home.Home{Dir: t.TempDir()}, "pi")
	must(t, err)
	r := npmtest.Start(t)
	loader := r.Publish(npmtest.Manifest{Name: "jiti", Version: "9.0.0"}, nil)
	newest := r.Publish(npmtest.Manifest{
		Name: pi.Install.Package, Version: "999.0.0", Dependencies: map[string]string{"jiti": "^9.0.0", "bundled": "1.0.0"},
	}, nil)

	var log strings.Builder
	verdicts := []doctor.Status{doctor.Proved, doctor.Failed, doctor.Proved, doctor.Proved}
	u := &updater{checkout: os.DirFS("../../.."), log: &log, changed: map[string]string{}}
	u.prove = func(_ context.Context, _ string, files map[string]string) (doctor.Result, error) {
		h := home.Home{Dir: t.TempDir()}
		must(t, testrepos.Files(files).Write(adapters.Dir(h)))
		tried, err := adapters.Load(h, "pi")
		must(t, err)
		defer func() { verdicts = slices.Delete(verdicts, 0, 1) }()
		return result(tried.Install.Version, verdicts[0]), nil
	}
	must(t, u.update(t.Context(), pi))
	if len(u.changed) > 0 || !strings.Contains(log.String(), "since 999.0.0 loses:\n  skill (failed)") {
		t.Errorf("after a loss, %d files changed: %s", len(u.changed), &log)
	}

	must(t, u.update(t.Context(), pi))
	for file, want := range map[string]string{
		adaptersDir + "/pi.toml":      "version = \"999.0.0\"\nintegrity.any = \"" + newest + `"`,
		adaptersDir + "/pi.lock.json": loader,
		support.Page:                  "| " + pinnedBeside(t, "opencode") + " | 999.0.0 | ",
	} {
		if !strings.Contains(u.changed[file], want) {
			t.Errorf("%s lacks %s", file, want)
		}
	}
	if lock := u.changed[adaptersDir+"/pi.lock.json"]; strings.Contains(lock, "127.0.0.1") || strings.Contains(lock, "bundled") {
		t.Errorf("the lock has an address, or a dependency that it never had:\n%s", lock)
	}
}

func pinnedBeside(t *testing.T, name string) string {
	adapter, err := adapters.Load(home.Home{Dir: t.TempDir()}, name)
	must(t, err)
	return adapter.Install.Version
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
