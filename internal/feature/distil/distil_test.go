package distil

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// captured reads the output of a real command. Only hosts and folders were renamed in it.
func captured(t *testing.T, name string) string {
	t.Helper()
	return read(t, filepath.Join("testdata", name+".txt"))
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func savings(t *testing.T, home string) (Savings, error) {
	t.Helper()
	root, err := os.OpenRoot(home)
	must(t, err)
	defer root.Close()
	return ReadSavings(root)
}

func TestRealOutputShrinksAndKeepsItsWarnings(t *testing.T) {
	for _, c := range []struct {
		name, script, kept string
		percent            int
	}{
		{"go-test", "go test -v ./...", "=== RUN   TestCleanMallocs\n    path_test.go", 80},
		{"npm-install", "npm install --loglevel http", "added 114 packages", 80},
		{"cargo-build", "cargo build", "let unused = 1;", 80},
		{"node-test", "npm test", "too slow", 80},
		{"pytest", "python -m pytest -v", "81 passed", 80},
		{"pnpm-install", "pnpm install", "Ignored build scripts: esbuild", 40},
		{"yarn-add", "yarn add mocha", "Saved 358 new dependencies", 80},
		{"vitest", "pnpm exec vitest run", "totals a cart of 2 items\nprice is rounded", 80},
		{"jest", "npx jest", "PASS jt/cart-checkout-7.test.js\n  ● Console", 60},
		{"tsc-build", "npx tsc -b --verbose", "project steps (", 80},
		{"uv-sync", "uv sync", "Installed 110 packages", 80},
		{"mvn-package", "./mvnw package", "Recompile with -Xlint:deprecation", 50},
		{"mvn-first", "mvn process-resources", "BUILD SUCCESS", 80},
		{"gradle-build", "./gradlew build", "> Task :part1:compileJava\nNote: ", 60},
		{"make", "make -j2", "int part7(void) { int unused;", 70},
		{"go-test", "make test", "=== RUN   TestCleanMallocs\n    path_test.go", 80},
	} {
		home, output := t.TempDir(), captured(t, c.name)
		short := distil(home, output, scriptNoise(c.script))
		// The note names the home, whose length in a test is beside the point.
		size := len(strings.Replace(short, home, "/home/agent", 1))
		t.Logf("%s: %d bytes to %d", c.name, len(output), size)
		if !strings.Contains(short, c.kept) || size*100 > len(output)*(100-c.percent) {
			t.Fatalf("%s:\n%s", c.name, short)
		}
		for _, line := range regexp.MustCompile(`(?im)^.*(warn|deprecat|skipped$).*$`).FindAllString(output, -1) {
			if !strings.Contains(short, line) {
				t.Errorf("%s lost %q", c.name, line)
			}
		}
		_, path, _ := strings.Cut(strings.TrimSuffix(short, "]\n"), "For all of it: cat ")
		if read(t, path) != output {
			t.Errorf("%s does not hold the full output", path)
		}
		got, err := savings(t, home)
		if err != nil || got.Outputs != 1 || got.Saved() != int64(len(output)-len(short)) {
			t.Errorf("%s: %+v, %v", c.name, got, err)
		}
	}
}

func TestOtherScriptsAreLeftAlone(t *testing.T) {
	for _, script := range []string{
		"go test -v | tail", "go test -v > log", "go test -json", `go test "-json"`, "go test || true", "go test &", "! go test",
		"go test; cat log", "go run .", "echo go test", "go test $(go list)", "if true; then go test; fi", "cd src", "go test '", "",
		"make -n", "make serve", "mvn dependency:tree", "./gradlew bootRun", "tsc --watch", "yarn dev", "uv run app.py",
	} {
		if got := rewrite(script, "R"); got != "" || scriptNoise(script) != nil {
			t.Errorf("%q becomes %q", script, got)
		}
	}
}

func TestOtherOutputIsLeftAlone(t *testing.T) {
	noisy := captured(t, "go-test")
	for name, output := range map[string]string{
		"short":       "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\n",
		"JSON":        `{"Action":"start"}` + "\n" + noisy,
		"a diff":      noisy + "@@ -1 +1 @@\n",
		"mostly news": strings.Repeat("news\n", len(noisy)) + noisy,
	} {
		if got := distil(t.TempDir(), output, scriptNoise("go test")); got != "" {
			t.Errorf("%s becomes %.200q", name, got)
		}
	}
	if got := distil(os.DevNull, noisy, scriptNoise("go test")); got != "" {
		t.Errorf("with nowhere to keep it, the output becomes %q", got)
	}
}

func TestRewriteTouchesOnlyTheNoisyCommands(t *testing.T) {
	got := rewrite("cd 'a b' && export A=1\nB=é go build && /usr/bin/go test -run \"$T\" 2>&1 # all", "R")
	if want := "cd 'a b' && export A=1\nB=é R go build && R /usr/bin/go test -run \"$T\" 2>&1 # all"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestOnlyRecentOutputsAreKept(t *testing.T) {
	home, last := t.TempDir(), ""
	for range keptOutputs + 2 {
		var err error
		last, err = keep(home, "output")
		must(t, err)
	}
	if left, _ := os.ReadDir(filepath.Dir(last)); len(left) != keptOutputs || read(t, last) != "output" {
		t.Errorf("%d files are left", len(left))
	}
}

func TestLogIsNotBelieved(t *testing.T) {
	home := t.TempDir()
	path := filepath.Join(home, logFile)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, syscall.Mkfifo(path, 0o600))
	if _, err := savings(t, home); err == nil {
		t.Error("a pipe passes for the log")
	}
	must(t, os.Remove(path))
	must(t, os.WriteFile(path, []byte("junk\n"+`{"version":1,"before":1,"after":9}`+"\n"), 0o600))
	must(t, record(home, 10, 3))
	if got, err := savings(t, home); err != nil || got != (Savings{1, 10, 3}) {
		t.Errorf("%+v, %v", got, err)
	}
}
