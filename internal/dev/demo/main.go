// Demo launches real Claude Code in a pod, on a sample repository, against the
// scripted model. It needs no key, and leaves the user's own setup alone.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/testrepos"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := show(ctx, os.Getenv(tryout.BinaryVariable), os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintf(os.Stderr, "demo: %v\n%s\n", err, notice.HintOf(err))
		os.Exit(1)
	}
}

func show(ctx context.Context, binary string, out io.Writer) (err error) {
	user, err := tryout.NewUser(ctx, binary)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, user.Close()) }()
	model, err := scripted.Start(script().Reply)
	if err != nil {
		return err
	}
	defer model.Close()
	user.Env = append(user.Env, append(tryout.ModelEnv(model), "GIT_PAGER=cat")...)
	repo := filepath.Join(user.Home, "greeter")
	err = errors.Join(catalogue().Write(filepath.Join(user.Home, ".omh")), testrepos.Init(repo, project()))
	if err != nil {
		return err
	}

	fmt.Fprintln(out, "Real Claude Code, in a real pod, on a sample repository. Only the model is scripted.")
	for _, command := range []string{`git omh claude -- -p "Fix the greeting"`, "git omh s ls", "git omh s diff", "git omh s merge", "git omh s rm", "sh greet.sh Ada"} {
		fmt.Fprintln(out, "\n$", command)
		cmd := user.Command(ctx, repo, "sh", "-c", command)
		cmd.Stdout, cmd.Stderr = out, out
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s: %w", command, err)
		}
	}
	return nil
}
