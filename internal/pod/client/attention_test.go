package client_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// agent is a script that stands in for a harness, and can run omh's hooks as "hook WHAT".
func (p *testPod) agent(script string, terminal bool) client.Command {
	const prelude = `hook() { what=$1; shift; %q attention "$what" --socket %q "$@"; }
		await() { until [ -e "$1" ]; do sleep 0.01; done; }
		`
	command := sh(fmt.Sprintf(prelude, self(p.t), p.socket) + script)
	command.Agent, command.Terminal = true, terminal
	command.Reporting = wire.Reporting{Turns: true, Failures: true, Prompted: true}
	return command
}

func (p *testPod) create(name string) {
	must(p.t, os.WriteFile(filepath.Join(p.dir, name), nil, 0o644))
}

// expect waits until the agent is no longer working.
func (p *testPod) expect(need wire.Need, message string) wire.Attention {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), patience)
	defer cancel()
	var got wire.Attention
	must(p.t, p.Watch(ctx, func(status client.Status) bool {
		got = status.Attention
		return got.Need == wire.Working
	}))
	if got.Need != need || !strings.Contains(got.Message, message) {
		p.t.Fatalf("got %+v, want %s with %q", got, need, message)
	}
	return got
}

func TestATurnIsOverOnlyWhenItsHooksAre(t *testing.T) {
	t.Parallel()
	p := startPod(t, wire.Config{})
	must(t, p.StartDetached(t.Context(), p.agent(`
		echo the task | hook turn-start
		echo first | hook turn-end --holds 2
		hook hold --aside 'title*thread' -- true <<-E
			a title's own thread
		E
		hook hold -- true </dev/null
		touch reported; await check
		hook hold --prolongs '"decision":"block"' -- 'echo "{\"decision\": \"block\"}"' </dev/null >reply
		hook hold -- 'exit 2' </dev/null; echo $? >>reply
		echo second | hook turn-end --holds 1
		touch prolonged; await last
		echo third | hook turn-end
		cat`, true)))
	for _, step := range [][2]string{{"reported", "check"}, {"prolonged", "last"}} {
		p.awaitFile(step[0])
		if got := p.status(); got.Attention.Need != wire.Working || !got.Busy {
			t.Fatalf("once %s: %+v", step[0], got)
		}
		p.create(step[1])
	}
	if got := p.expect(wire.Finished, "third"); got.Task != "the task" || !got.News || got.Turns != 1 {
		t.Errorf("got %+v", got)
	}
	if reply, _ := os.ReadFile(filepath.Join(p.dir, "reply")); string(reply) != "{\"decision\": \"block\"}\n2\n" {
		t.Errorf("the harness got %q of its hooks", reply)
	}
}

func TestMessagesWaitForTheTurnAndKeepTheirOrder(t *testing.T) {
	t.Parallel()
	p := startPod(t, wire.Config{})
	if err := p.Send(t.Context(), "early"); !errors.Is(err, client.ErrNoAgent) {
		t.Errorf("with no agent: %v", err)
	}
	must(t, p.StartDetached(t.Context(), p.agent(`
		printf '\033[?2004h'; hook turn-start </dev/null; touch began; await end; hook turn-end </dev/null
		while read -r line; do
			hook turn-start </dev/null; heard="$heard$line"; echo "$heard" | hook turn-end
		done`, true)))
	p.awaitFile("began")
	must(t, errors.Join(p.Send(t.Context(), "one"), p.Send(t.Context(), "two")))
	if got := p.status().Attention; got.Queued != 2 {
		t.Errorf("got %+v", got)
	}
	p.create("end")
	if got := p.expect(wire.Finished, "\x1b[200~one\x1b[201~\x1b[200~two\x1b[201~"); got.Taken != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestAnAnswerSaysThatItIsOne(t *testing.T) {
	t.Parallel()
	p := startPod(t, wire.Config{})
	must(t, p.StartDetached(t.Context(), p.agent(`
		printf '\033[?2004h'; hook turn-start </dev/null; echo Which | hook question
		await sent; hook interrupted </dev/null
		read -r line; hook turn-start </dev/null; echo "$line" | hook turn-end; cat`, true)))
	p.expect(wire.Question, "Which")
	must(t, p.Send(t.Context(), "the first"))
	p.create("sent")
	p.expect(wire.Finished, "In reply to your question: the first")
}

func TestAHeadlessAgentGetsMessagesFromItsHook(t *testing.T) {
	t.Parallel()
	p := startPod(t, wire.Config{})
	go func() {
		_, _ = p.Run(t.Context(), p.agent(`
			hook turn-start </dev/null; touch began; await end
			message=$(hook turn-end </dev/null); echo "heard $message" | hook turn-end
			touch ended; await exit`, false), client.Streams{})
	}()
	p.awaitFile("began")
	must(t, p.Send(t.Context(), "more"))
	p.create("end")
	p.awaitFile("ended")
	if err := p.Send(t.Context(), "late"); !errors.Is(err, client.ErrAgentRunning) {
		t.Errorf("after its last turn: %v", err)
	}
	p.create("exit")
	p.expect(wire.Finished, "heard more")
}

func TestWhatAnAgentLeavesBehind(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "attention.json")
	p := startPod(t, wire.Config{AttentionFile: file})
	must(t, p.StartDetached(t.Context(), p.agent(`echo task | hook turn-start; touch began; await end; exit 3`, true)))
	p.awaitFile("began")
	must(t, p.Send(t.Context(), "never read"))
	p.create("end")
	p.expect(wire.Failing, "never read")

	must(t, p.StartDetached(t.Context(), p.agent(`echo later | hook turn-start; echo Why | hook question; cat`, true)))
	p.expect(wire.Question, "Why")
	must(t, p.cmd.Process.Kill())
	next := startPod(t, wire.Config{AttentionFile: file})
	if got := next.expect(wire.Failing, "stopped in the middle of a turn"); got.Task != "task" || got.News {
		t.Errorf("got %+v", got)
	}
}
