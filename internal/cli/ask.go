package cli

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

func (e *Env) canAsk() bool { return isTerminal(e.In) && isTerminal(e.Err) }

// Confirm returns an error unless the user agrees, now or with --yes.
func (e *Env) Confirm(question string) error {
	if e.Yes {
		return nil
	}
	if !e.canAsk() {
		return notice.Errorf("nothing was done, since there is no terminal to ask: %s", question).
			Hinting("pass --yes to agree")
	}
	answer, err := e.ask(question + " [y/N] ")
	answer = strings.ToLower(answer)
	if err == nil && answer != "y" && answer != "yes" {
		return errors.New("nothing was done")
	}
	return err
}

// Pause waits for Enter, so that what is on the screen is read before a harness covers it.
func (e *Env) Pause() error {
	if e.Yes || !e.canAsk() {
		return nil
	}
	_, err := e.ask("press Enter to go on, or Ctrl-C to stop ")
	return err
}

// ask reads one byte at a time, since whatever is typed after the line is the harness's.
func (e *Env) ask(prompt string) (string, error) {
	e.write(strings.TrimSuffix(e.message(bold, prompt), "\n"), false)
	answers := make(chan string, 1)
	go func() {
		defer close(answers)
		var line []byte
		for next := make([]byte, 1); ; line = append(line, next[0]) {
			if _, err := io.ReadFull(e.In, next); err != nil {
				return
			} else if next[0] == '\n' {
				answers <- strings.TrimSpace(string(line))
				return
			}
		}
	}()
	select {
	case answer, answered := <-answers:
		if answered {
			return answer, nil
		}
	case <-e.Ctx.Done():
	}
	e.write("\n", false)
	return "", errors.New("nothing was done")
}

// Edit opens a file in the editor that git would use, started in dir.
func (e *Env) Edit(dir, path string) error {
	editor, err := gitops.At(dir).Text(e.Ctx, "var", "GIT_EDITOR")
	if err != nil {
		return notice.Errorf("you have no editor set").Hinting("set EDITOR, or git config core.editor")
	}
	return e.editWith(editor, dir, path)
}

func (e *Env) editWith(editor, dir, path string) error {
	cmd := exec.Command("sh", "-c", editor+` "$@"`, "editor", path)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, e.In, e.Out, e.Err
	if err := cmd.Run(); err != nil {
		return notice.Errorf("the editor %s: %w", editor, err).Hinting("set EDITOR, or git config core.editor")
	}
	return nil
}

// draft asks for a text in the editor. Lines that start with # are dropped.
func (e *Env) draft(dir, initial string) (string, error) {
	file, err := os.CreateTemp("", "omh-*-COMMIT_EDITMSG")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(initial)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	if err := e.Edit(dir, file.Name()); err != nil {
		return "", err
	}
	written, err := os.ReadFile(file.Name())
	if err != nil {
		return "", err
	}
	return gitops.At(dir).
		Config("core.commentChar=#").
		Input(string(written)).
		Text(e.Ctx, "stripspace", "--strip-comments")
}
