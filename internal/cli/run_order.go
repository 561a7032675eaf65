package cli

import (
	"io"
	"os"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session/headless"
)

// defaultJobs is how many runs of a list go on at once.
const defaultJobs = 4

// order checks the command line, and reads the tasks.
func (c *runCmd) order(env *Env) (headless.Order, error) {
	order := headless.Order{
		Listed: c.Tasks != "", Args: env.Rest, WithChanges: c.WithChanges, Account: c.Account, Model: c.Model,
		Engine: c.Engine,
		Verify: c.Verify, MaxTokens: c.MaxTokens, Budget: c.Budget.amount, Timeout: c.Timeout,
	}
	switch {
	case c.Harnesses == "":
		return order, notice.Usagef("name a harness").Hinting(`git omh run claude "fix the failing test"`)
	case c.MaxTokens < 0 || c.Timeout < 0:
		return order, notice.Usagef("a limit can't be negative").Hinting("--max-tokens 2000000 --timeout 20m")
	case c.Jobs != nil && *c.Jobs < 1:
		return order, notice.Usagef("--jobs must be 1 or more").Hinting("--jobs 4")
	case order.Listed && (c.Task != "" || c.Issue != 0):
		return order, notice.Usagef("--tasks takes the place of a task, and of --issue").Hinting("give only one of them")
	}
	for name := range strings.SplitSeq(c.Harnesses, ",") {
		order.Harnesses = append(order.Harnesses, strings.TrimSpace(name))
	}
	var err error
	if order.Tasks, err = c.tasks(env); err != nil {
		return order, err
	}
	switch {
	case c.Jobs != nil:
		order.Jobs = *c.Jobs
	case order.Listed:
		order.Jobs = defaultJobs
	default:
		order.Jobs = len(order.Harnesses)
	}
	if c.WithChanges && order.Jobs < len(order.Tasks)*len(order.Harnesses) {
		return order, notice.Usagef("your uncommitted edits may have changed by the time that a queued run starts").
			Hinting("commit them, or raise --jobs so that every run starts now")
	}
	order.Dir, err = os.Getwd()
	return order, err
}

func (c *runCmd) tasks(env *Env) ([]string, error) {
	if c.Tasks == "" {
		task, err := readTask(env, c.Task)
		if err == nil && strings.TrimSpace(task) == "" && c.Issue == 0 {
			err = notice.Usagef("the task is empty").Hinting(`git omh run claude "fix the failing test"`)
		}
		return []string{task}, err
	}
	label := either(c.Tasks == "-", "standard input", c.Tasks)
	// The file may well be a pipe, as in --tasks <(…).
	list := env.In
	if c.Tasks != "-" {
		var err error
		if list, err = os.Open(c.Tasks); err != nil {
			return nil, notice.Usagef("%w", err).Hinting("--tasks takes a file with one task on each line")
		}
		defer list.Close()
	}
	return headless.ReadTasks(list, label)
}

const longestTask = headless.LongestTask

// readTask takes - for standard input.
func readTask(env *Env, task string) (string, error) {
	if task == "-" {
		read, err := io.ReadAll(io.LimitReader(env.In, longestTask+1))
		if err != nil {
			return "", notice.Errorf("standard input: %w", err).Hinting("give the task as an argument")
		}
		task = string(read)
	}
	if len(task) > longestTask || strings.ContainsRune(task, 0) {
		return "", notice.Usagef("a task is text of at most 120 KiB").
			Hinting("commit the rest as a file, and name it in the task")
	}
	return task, nil
}
