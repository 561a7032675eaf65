package client_test

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

func (p *testPod) openWindow(role, script string) *ptytest.Window {
	cmd := exec.Command(self(p.t), role, p.socket, script)
	cmd.Env = []string{}
	return ptytest.Open(p.t, cmd)
}

// fullScreen sets modes, asks the terminal a question, and reports each resize and Ctrl-C.
const fullScreen = `
	trap 'echo "resized to $(stty size)"' WINCH
	trap 'echo interrupted; exit 9' INT
	printf '\033[?1049h\033[?2004h\033[cdrawn at %s\n' "$(stty size)"
	while :; do sleep 0.02; done`

const leftFullScreen = "\x1b[?2004l\x1b[?1049l"

func TestResizeAndCtrlCReachTheAgent(t *testing.T) {
	w := startPod(t, wire.Config{}).openWindow("agent", fullScreen)
	w.Expect("drawn at 30 100")
	w.Resize(40, 120)
	w.Expect("resized to 40 120")
	w.Press("\x03")
	w.Expect("interrupted")
	w.ExpectExit(9)
	w.Expect(leftFullScreen)
}

func TestAnInterruptEndsTheTurnOnceTheAgentIsSilent(t *testing.T) {
	p := startPod(t, wire.Config{})
	w := p.openWindow("agent", "stty raw -echo; touch busy; echo working; cat >/dev/null")
	w.Expect("working")
	if !p.status().Busy {
		t.Fatal("the turn is not under way")
	}
	w.Press("\x1b")
	eventually(t, "the turn's end", func() bool { return !p.status().Busy })
}

func TestALargePasteArrivesWholeWithTheDetachKeyInIt(t *testing.T) {
	w := startPod(t, wire.Config{}).openWindow("agent", "stty raw -echo; echo ready; head -c 200013 | wc -c")
	w.Expect("ready")
	w.Press("\x1b[200~" + strings.Repeat("text\r", 40000) + "\x1d\x1b[201~")
	w.Expect("200013")
	w.ExpectExit(0)
}

func TestTheAgentOutlivesItsTerminalAndIsRedrawn(t *testing.T) {
	for name, leave := range map[string]func(*ptytest.Window){
		"Ctrl-]":          func(w *ptytest.Window) { w.Press("\x1d") },
		"Ctrl-] in kitty": func(w *ptytest.Window) { w.Press("\x1b[93;5u") },
		"hang-up":         func(w *ptytest.Window) { w.Signal(syscall.SIGHUP) },
		"termination":     func(w *ptytest.Window) { w.Signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			p := startPod(t, wire.Config{})
			first := p.openWindow("agent", fullScreen)
			first.Expect("drawn at")
			leave(first)
			first.ExpectExit(exitDetached)
			first.Expect(leftFullScreen)
			eventually(t, "a detached agent", func() bool {
				s := p.status()
				return s.Running && s.Interactive && !s.Attached
			})

			second := p.openWindow("attach", "")
			second.Expect("\x1b[?1049h\x1b[?2004h\x1b[H\x1b[2Jdrawn at 30 100")
			second.Expect("resized to 30 100")
			second.Press("\x03")
			second.ExpectExit(9)
		})
	}
}

func TestASecondTerminalTakesTheFirstOnesPlace(t *testing.T) {
	p := startPod(t, wire.Config{})
	first := p.openWindow("agent", fullScreen)
	first.Expect("drawn at")
	p.openWindow("attach", "").Expect("drawn at")
	first.ExpectExit(exitDetached)
	first.Expect("another terminal has attached")
}

func TestAttachingToNoAgentFails(t *testing.T) {
	w := startPod(t, wire.Config{}).openWindow("attach", "")
	w.ExpectExit(exitFailed)
	w.Expect("no interactive agent")
}

func TestAShellEndsWithItsTerminal(t *testing.T) {
	p := startPod(t, wire.Config{})
	w := p.openWindow("shell", `trap 'touch hung-up; exit' HUP; echo ready; while :; do sleep 0.02; done`)
	w.Expect("ready")
	w.Signal(syscall.SIGKILL)
	p.awaitFile("hung-up")
}

func TestAHeadlessAgentGetsTheHostsInterrupt(t *testing.T) {
	w := startPod(t, wire.Config{}).openWindow("headless", fullScreen)
	w.Expect("drawn at")
	w.Press("\x03")
	w.ExpectExit(9)
}

func TestTheTerminalIsRestoredWhenThePodDies(t *testing.T) {
	p := startPod(t, wire.Config{})
	w := p.openWindow("agent", fullScreen)
	w.Expect("drawn at")
	must(t, p.cmd.Process.Kill())
	w.ExpectExit(exitFailed)
	w.Expect(leftFullScreen + "the pod does not answer")
}
