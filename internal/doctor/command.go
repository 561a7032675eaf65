package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/doctor/scratch"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/launch"
)

// runCommand has the harness run the command greet, in the way that its adapter gives.
func (t *trial) runCommand(ctx context.Context, place *scratch.Place, model *scripted.Server) error {
	fill := strings.NewReplacer("{{name}}", "greet", "{{first}}", "Ada", "{{second}}", "Grace").Replace
	if typed := t.adapter.Doctor.TypedCommand; typed != "" {
		return t.typeCommand(ctx, place, model, fill(typed))
	}
	args := slices.Clone(t.adapter.Doctor.Command)
	for i := range args {
		args[i] = fill(args[i])
	}
	return t.launch(ctx, place, args, "")
}

// typeCommand opens the interface with a message, and closes it once the model has been asked.
func (t *trial) typeCommand(ctx context.Context, place *scratch.Place, model *scripted.Server, text string) (err error) {
	started, err := place.Launcher.Start(ctx, launch.Request{
		Session: scratch.Session, Args: t.adapter.Doctor.Args, Prompt: text, Fresh: true, Interactive: true,
	})
	if err != nil {
		return err
	}
	defer started.Close()
	if err := started.Detach(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, started.Session.Supervisor().StopAgent(ctx)) }()
	deadline := time.Now().Add(attentionPatience)
	for len(model.Conversation()) == 0 && ctx.Err() == nil {
		if time.Now().After(deadline) {
			return fmt.Errorf("it had asked the model nothing after %s", attentionPatience)
		}
		time.Sleep(50 * time.Millisecond)
	}
	return nil
}
