package cli

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
)

// page shows git's output through the user's pager. On a terminal it is escaped
// first, and so coloured here: git would pass an agent's escape codes through.
// Into a pipe it goes byte for byte, so that a patch applies.
func (e *Env) page(repo *gitops.Repo, args []string) error {
	defer trace.Start(e.Ctx, "git", args...)()
	git := repo.Config("color.ui=never", "color.diff=never", "core.fsmonitor=false").Command(e.Ctx, args...)
	git.Stderr = e.gitErrors()
	if !isTerminal(e.Out) {
		git.Stdout = e.Out
		return git.Run()
	}
	output, err := git.StdoutPipe()
	if err != nil {
		return err
	}
	program, _ := repo.Text(e.Ctx, "var", "GIT_PAGER")
	pager := exec.Command("sh", "-c", cmp.Or(program, "cat"))
	pager.Dir, pager.Stdout, pager.Stderr = repo.Root, e.Out, e.Err
	pager.Env = append([]string{"LESS=FRX", "LV=-c"}, os.Environ()...)
	screen, err := pager.StdinPipe()
	if err != nil {
		return err
	}
	if err := errors.Join(git.Start(), pager.Start()); err != nil {
		return err
	}
	for lines := bufio.NewReader(output); err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		if line != "" {
			line = notice.Escape(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
			_, err = io.WriteString(screen, paint(e.Out, patchColour(line), line)+"\n")
		}
	}
	_, _, _ = screen.Close(), output.Close(), git.Wait() // quitting the pager early ends git, which is no failure
	return pager.Wait()
}

func patchColour(line string) colour {
	switch first, _, _ := strings.Cut(line, " "); first {
	case "diff", "+++", "---":
		return bold
	case "commit":
		return yellow
	case "@@", "index":
		return dim
	}
	return diffColour(line)
}
