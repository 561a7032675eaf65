package attentionbench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
)

// notification times Claude Code's turns from the model's last reply until the notify command
// has read its event. Each turn makes a commit. The agent is left waiting.
func (b bench) notification(ctx context.Context, repo string) (row measure.Row, stop func(), err error) {
	const rounds, limit = 11, 500 * time.Millisecond
	var replied atomic.Int64
	model, err := scripted.Start(func(r scripted.Request) scripted.Step {
		switch {
		case r.IsSide():
			return scripted.Say("ok")
		case r.Turn%2 == 0:
			return scripted.Run("date +%N >>a.txt; git commit -qam More")
		}
		replied.Store(time.Now().UnixNano())
		return scripted.Say("done")
	})
	if err != nil {
		return row, func() {}, err
	}
	b.Env = append(b.Env, tryout.ModelEnv(model)...)
	_, err = b.omh(ctx, repo, "config", "set", "notify", "cat >event && mv event notified")
	if err == nil {
		_, err = b.omh(ctx, repo, "claude", "--session=talk", "--", "--version")
	}
	var times []time.Duration
	for round := 0; round <= rounds && err == nil; round++ {
		var notified time.Time
		notified, err = b.turn(ctx, repo)
		if round > 0 {
			times = append(times, notified.Sub(time.Unix(0, replied.Load())))
		}
	}
	got := measure.Median(times)
	row = measure.Row{Work: "a turn's end reaches notify", Got: measure.Millis(got), Unit: "ms"}
	row.Target, row.Met = fmt.Sprint("within ", limit), got <= limit
	return row, model.Close, err
}

func (b bench) turn(ctx context.Context, repo string) (notified time.Time, err error) {
	if _, err := b.omh(ctx, repo, "s", "send", "talk", "Go on"); err != nil {
		return notified, err
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if os.Remove(filepath.Join(b.Home, "notified")) == nil {
			return time.Now(), nil
		}
	}
	return notified, errors.New("the notify command was never run")
}
