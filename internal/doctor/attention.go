package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/doctor/scratch"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
)

// The rows of the trial on a terminal.
const (
	askedRow    = "attention: question"
	sentRow     = "send a message"
	finishedRow = "attention: finished"
	failedRow   = "attention: failed"
)

// attentionPatience is how long the harness gets for each step on a terminal.
const attentionPatience = 90 * time.Second

// An attendance is the harness on a terminal that nobody views. Its agent asks a question, is
// sent an answer, has its turn prolonged by the hooks, and at last meets a provider's error.
type attendance struct {
	session  *session.Session
	question scripted.Script
	// answered says that the answer, and the note that was left with it, have reached the model.
	answered atomic.Bool
	failing  atomic.Bool
}

func (a *attendance) reply(r scripted.Request) scripted.Step {
	switch {
	case r.IsSide():
		return scripted.Say("ok")
	case a.failing.Load():
		return scripted.Step{Status: 400}
	case r.Count("CANARY-ANSWER") == 0:
		return a.question.Reply(r)
	}
	if r.Count("CANARY-ANSWER, in\ntwo lines") > 0 && r.Count("CANARY-NOTE") > 0 {
		a.answered.Store(true)
	}
	return scripted.Say(fmt.Sprint("CANARY-LAST, prolonged: ", r.Count("CANARY-END") > 0))
}

// proveAttention gives a row for each step. The steps build on each other, so none is tried after a failure.
func (t *trial) proveAttention(ctx context.Context, place *scratch.Place, launched bool) []Row {
	rows := []Row{{Name: askedRow}, {Name: sentRow}, {Name: finishedRow}, {Name: failedRow}}
	a := &attendance{}
	prolongs := t.adapter.HookTarget().Dialect.On[hooks.TurnEnd].Inject != ""
	steps := []func(context.Context) error{
		func(ctx context.Context) error { return t.ask(ctx, place, a) },
		a.answer,
		func(ctx context.Context) error {
			return a.expect(ctx, wire.Finished, fmt.Sprint("CANARY-LAST, prolonged: ", prolongs))
		},
		a.fail,
	}
	defer func() {
		if a.session != nil {
			_ = a.session.Supervisor().StopAgent(ctx) // the pod's removal ends it too
		}
	}()
	status, obstacle := t.attentionObstacle(launched)
	for i, step := range steps {
		if obstacle != "" {
			rows[i].Status, rows[i].Detail = status, obstacle
			continue
		}
		stepCtx, cancel := context.WithTimeout(ctx, attentionPatience)
		err := step(stepCtx)
		cancel()
		rows[i].Status = Proved
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("nothing had happened after %s", attentionPatience)
		}
		if err != nil {
			rows[i].Status, rows[i].Detail = Failed, oneLine(err)
			status, obstacle = NotTried, "an earlier step failed"
		}
	}
	if rows[0].Status == Proved && a.question == nil {
		rows[0].Status, rows[0].Detail = NotTried, "its adapter has no doctor.question"
	}
	return rows
}

func (t *trial) attentionObstacle(launched bool) (Status, string) {
	switch {
	case !t.adapter.HookTarget().Dialect.Reporting().Turns:
		return Dropped, "it has no events for the start and the end of a turn"
	case !launched:
		return NotTried, launchFailed
	case t.adapter.Conversation.Prompt == nil:
		return NotTried, "its adapter has no conversation.prompt"
	}
	return "", ""
}

func (t *trial) ask(ctx context.Context, place *scratch.Place, a *attendance) (err error) {
	steps := t.adapter.Doctor
	if steps.Question != "" {
		label := "doctor.question in " + cmp.Or(t.adapter.File, "the adapter")
		if a.question, err = scripted.Parse(fill(steps.Question, "question", "CANARY-QUESTION"), label); err != nil {
			return err
		}
	}
	t.model.attendance.Store(a)
	started, err := place.Launcher.Start(ctx, launch.Request{
		Session: scratch.Session, Args: steps.Args,
		Prompt: "Ask me something.", Fresh: true, Interactive: true,
	})
	if err != nil {
		return err
	}
	defer started.Close()
	a.session = started.Session
	if err := started.Detach(ctx); err != nil {
		return err
	}
	if a.question == nil {
		return a.expect(ctx, wire.Finished, "")
	}
	return a.expect(ctx, wire.Question, "CANARY-QUESTION")
}

func (a *attendance) answer(ctx context.Context) error {
	if err := a.session.Note("CANARY-NOTE"); err != nil {
		return err
	}
	if err := a.session.PushIfAway(ctx); err != nil {
		return err
	}
	if _, err := a.session.Send(ctx, "CANARY-ANSWER, in\ntwo lines"); err != nil {
		return err
	}
	if _, _, err := session.AwaitFirst(ctx, []*session.Session{a.session}); err != nil {
		return err
	}
	if !a.answered.Load() {
		return errors.New("the message, with the note that was left for the agent, didn't reach the model whole")
	}
	return nil
}

func (a *attendance) fail(ctx context.Context) error {
	a.failing.Store(true)
	if _, err := a.session.Send(ctx, "Once more."); err != nil {
		return err
	}
	return a.expect(ctx, wire.Failing, "")
}

// expect waits until the session is no longer working, and judges what it wants then.
func (a *attendance) expect(ctx context.Context, need wire.Need, message string) error {
	_, probe, err := session.AwaitFirst(ctx, []*session.Session{a.session})
	if err != nil {
		return err
	}
	got := a.session.Attention(probe)
	switch {
	case !probe.Running:
		return fmt.Errorf("the harness has exited: %s", got.Message)
	case got.Need != need || !strings.Contains(got.Message, message):
		return fmt.Errorf("the session shows %s with %q, and not %s with %q", got.Need, got.Message, need, message)
	}
	return nil
}
