package distil

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for omh.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "guest" {
		os.Exit(Main(os.Args[3:]))
	}
	m.Run()
}

// A pod is a home in which "go" replays real output, and then runs $THEN.
type pod struct {
	t    *testing.T
	home string
}

func newPod(t *testing.T) pod {
	home := t.TempDir()
	must(t, os.WriteFile(filepath.Join(home, "output"), []byte(captured(t, "go-test")), 0o600))
	must(
		t,
		os.WriteFile(filepath.Join(home, "go"),
			[]byte("#!/bin/sh\ncat ~/output; echo warning: late >&2; eval \"$THEN\"\n"), 0o700),
	)
	return pod{t, home}
}

type outcome struct {
	stdout, stderr string
	status         int
}

func (p pod) command(words ...string) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = p.home, []string{"HOME=" + p.home, "PATH=" + p.home + ":/usr/bin:/bin"}
	return cmd
}

func (p pod) run(stdin string, words ...string) outcome {
	var stdout, stderr strings.Builder
	cmd := p.command(words...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	must(p.t, cmd.Start())
	_ = cmd.Wait()
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (p pod) guest(stdin, verb, script string) string {
	self, err := os.Executable()
	must(p.t, err)
	return p.run(stdin, self, "guest", "distil", verb, script).stdout
}

func TestOutputVerb(t *testing.T) {
	p, output := newPod(t), captured(t, "go-test")
	known, unknown := p.guest(output, "output", "go test -v"), p.guest(output, "output", "cat log")
	if !strings.Contains(known, "passing tests (") || unknown != "" {
		t.Errorf("known %q, unknown %q", known, unknown)
	}
}

func TestRewrittenSuccessKeepsItsEffects(t *testing.T) {
	p := newPod(t)
	must(t, os.Mkdir(filepath.Join(p.home, "sub"), 0o700))
	got := p.run("input", "sh", "-c",
		p.guest("", "rewrite", "cd sub && THEN='cat > made' go test -v")+"; echo $? ${PWD##*/}")
	if !strings.Contains(got.stdout, "warning: late\n[omh left out") || !strings.HasSuffix(got.stdout, "]\n0 sub\n") {
		t.Errorf("%+v", got)
	}
	if made := read(t, filepath.Join(p.home, "sub", "made")); made != "input" {
		t.Errorf("the command read %q", made)
	}
}

func TestRewrittenFailurePassesByteForByte(t *testing.T) {
	p := newPod(t)
	for _, script := range []string{`THEN='printf "\377end"; exit 3' go test`, "THEN='echo end; exit 1' go test 2>&1 && go build"} {
		got, want := p.run("", "sh", "-c", p.guest("", "rewrite", script)), p.run("", "sh", "-c", script)
		if got != want || got.status == 0 {
			t.Errorf("%s: status %d, want %d; stderr %q, want %q",
				script, got.status, want.status, got.stderr, want.stderr)
		}
	}
}

func TestStoppedCommandShowsHowFarItGot(t *testing.T) {
	p := newPod(t)
	started := filepath.Join(p.home, "started")
	must(t, syscall.Mkfifo(started, 0o600))
	var out strings.Builder
	cmd := p.command("sh", "-c", "export THEN=': > started; exec sleep 60'; exec "+p.guest("", "rewrite", "go test"))
	cmd.Stdout = &out
	must(t, cmd.Start())
	read(t, started)
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() != 143 || out.String() != captured(t, "go-test") {
		t.Errorf("%s, %d bytes", cmd.ProcessState, out.Len())
	}
}

func TestSilenceEndsTheHold(t *testing.T) {
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	defer writer.Close()
	_, err = heldWriter{&hold{patience: time.Millisecond}, writer}.Write([]byte("waiting\n"))
	must(t, err)
	if line, err := bufio.NewReader(reader).ReadString('\n'); line != "waiting\n" {
		t.Errorf("%q, %v", line, err)
	}
}

func TestGlobsWorkInAShell(t *testing.T) {
	filter := `for s; do case $s in ` + strings.Join(Globs(), "|") + `) echo "$s";; esac; done`
	got := newPod(t).run("", "sh", "-c", filter, "sh", "ls", "cd a && go test ./...", "go run .")
	if got.stdout != "cd a && go test ./...\n" {
		t.Errorf("%+v", got)
	}
}
