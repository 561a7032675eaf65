package handoff

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// hook records as a hook does. With no PATH, the shell can start no process.
func hook(t *testing.T, shell, dir string, r record) {
	t.Helper()
	cmd := exec.Command(shell, "-euc", Shell(r.kind, "VALUE", "DETAIL"))
	cmd.Env = []string{"PATH=/nowhere", DirVariable + "=" + dir, "VALUE=" + r.value, "DETAIL=" + r.detail}
	if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("%v: %s", err, out)
	}
}

func (r record) String() string {
	return strings.Join([]string{recordTag, string(r.kind), r.value, r.detail, ""}, "\x00")
}

func folderWith(t *testing.T, name, content string) string {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	return dir
}

func hostBlock(t *testing.T, dir string) (string, error) {
	root, err := os.OpenRoot(dir)
	must(t, err)
	defer root.Close()
	return Block(root, "/work")
}

func TestTheBlockIsTheSameWhereverRestoresFall(t *testing.T) {
	session := []record{
		{Task, "Fix the\nlogin bug, 100%s of $(it)", ""},
		{Error, "make lint", "oops"},
		{Error, "cd /work && CGO_ENABLED=0 go test ./...", "FAIL"},
		{File, "/work/auth/login.go", ""},
		{File, "README.md", ""},
		{File, "./auth/login.go", ""},
		{Error, "go vet", "Exit code 1\n# auth\n\x1b[31mlogin.go:3:1: undefined: x\x1b[0m\nmore"},
		{Command, "deploy --token " + strings.Repeat("a1", 9), ""},
		{Task, "and add a test", ""},
		{Command, "go test ./...", ""},
		{Command, "go  test ./...", ""},
		{Command, "cd auth", ""},
	}
	const want = `Earlier in this session:
Task: Fix the login bug, 100%s of $(it)
Last prompt: and add a test
Last commands:
- go vet
- deploy --token [redacted]
- go test ./...
Files: auth/login.go (2), README.md (1)
Unresolved errors:
- make lint: oops
- go vet: login.go:3:1: undefined: x
`
	for shell, restoreOften := range map[string]bool{"sh": false, "bash": true} {
		dir := t.TempDir()
		for _, r := range session {
			hook(t, shell, dir, r)
			if restoreOften {
				_, err := restore(dir, "/work")
				must(t, err)
			}
		}
		onHost, err := hostBlock(t, dir)
		must(t, err)
		inPod, err := restore(dir, "/work")
		must(t, err)
		if onHost != want || inPod != want {
			t.Errorf("%s: on the host\n%s\nin the pod\n%s", shell, onHost, inPod)
		}
	}
}

func TestANewSessionGetsNothing(t *testing.T) {
	for _, dir := range []string{filepath.Join(t.TempDir(), "new"), folderWith(t, journalName, record{Task, "start", ""}.String())} {
		if block, err := restore(dir, "/work"); block != "" || err != nil {
			t.Errorf("got %q, %v", block, err)
		}
	}
}

func TestAHookThatCannotRecordStaysQuiet(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	hook(t, "sh", absent, record{Command, "ls", ""})
	hook(t, "sh", "", record{Command, "ls", ""})
	if _, err := os.Stat(absent); err == nil {
		t.Error("the hook made its folder")
	}
}

func TestBlockAndFolderStayBounded(t *testing.T) {
	var journal strings.Builder
	journal.WriteString(record{Task, "the first task" + strings.Repeat("x", 999), ""}.String())
	for i := 0; journal.Len() < 2*tailBytes; i++ {
		long := fmt.Sprint(i, strings.Repeat("é\u202ex", 100), i)
		for _, r := range []record{{Task, long, ""}, {Error, long, long}, {File, long, ""}} {
			journal.WriteString(r.String())
		}
	}
	for i := range 5 * 1_200 {
		journal.WriteString(record{File, fmt.Sprint(strings.Repeat("x", 50), i%5), ""}.String())
	}
	dir := folderWith(t, journalName, journal.String())
	block, err := restore(dir, "/work")
	must(t, err)
	if len(block) > MaxBlock || !utf8.ValidString(block) || strings.Contains(block, "\u202e") ||
		!strings.Contains(block, "the first task") {
		t.Errorf("%d bytes:\n%s", len(block), block)
	}
	entries, _ := os.ReadDir(dir)
	if info, err := os.Stat(filepath.Join(dir, summaryName)); err != nil || info.Size() > 128<<10 || len(entries) != 2 {
		t.Errorf("the folder holds %v: %v", entries, err)
	}
}

func TestTornRecordsAndKilledRestoresLoseNothingElse(t *testing.T) {
	torn := recordTag + "\x00command\x00hal"
	dir := folderWith(t, foldingName,
		"junk"+record{Command, "one", ""}.String()+torn+record{Command, "two", ""}.String()+torn)
	hook(t, "sh", dir, record{Command, "three", ""})
	if block, err := restore(dir, "/work"); err != nil || !strings.HasSuffix(block, ":\n- one\n- two\n- three\n") {
		t.Errorf("got %q, %v", block, err)
	}
}

func TestTheHostBelievesNothingInTheFolder(t *testing.T) {
	outside := folderWith(t, journalName, record{Command, "private", ""}.String())
	link, fifo := t.TempDir(), t.TempDir()
	must(t, os.Symlink(filepath.Join(outside, journalName), filepath.Join(link, journalName)))
	must(t, syscall.Mkfifo(filepath.Join(fifo, journalName), 0o600))
	for _, dir := range []string{link, fifo, folderWith(t, summaryName, `{"version": 2}`)} {
		if block, err := hostBlock(t, dir); err == nil {
			t.Errorf("got %q", block)
		}
	}
	block, err := hostBlock(t, folderWith(t, summaryName, `{"version": 1, "commands": [{"command": "a\u001b[2J\nb"}]}`))
	if err != nil || !strings.HasSuffix(block, "- a[U+001B][2J b\n") {
		t.Errorf("got %q, %v", block, err)
	}
}

func TestWithoutSetup(t *testing.T) {
	for command, want := range map[string]string{
		`cd "a b" && A=1 B='x y' make`: "make",
		"export A=$(cat f); cd x\nls":  "ls",
		"cd x":                         "",
		"cdk deploy":                   "cdk deploy",
		"make A=1 && cd x":             "make A=1 && cd x",
		"cd x || exit":                 "cd x || exit",
	} {
		if got := withoutSetup(command); got != want {
			t.Errorf("%q gave %q", command, got)
		}
	}
}
