package handoff

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

const (
	summaryName = "summary.json"
	// foldingName is the journal while a restore folds it. Hooks go on to a new one.
	foldingName = "journal.folding"
	lockName    = "lock"
)

// Of a journal that is too long, the start is read for the task, and the end for the rest.
const (
	headBytes = 16 << 10
	tailBytes = 2 << 20
)

// Block returns the block for the session whose folder is root, or "" for a new
// session, and changes nothing. project is the worktree's path as the agent sees it.
// The text is redacted and safe to print.
func Block(root *os.Root, project string) (string, error) {
	s, err := load(root, project, foldingName, journalName)
	if err != nil {
		return "", err
	}
	return s.block(), nil
}

// FirstPrompt returns the start of the session's first prompt, redacted and safe to print.
func FirstPrompt(root *os.Root) (string, error) {
	s, err := load(root, "", foldingName, journalName)
	if err != nil {
		return "", err
	}
	return clean(s.Task, keptText), nil
}

// FailedCommands counts the shell commands that have failed in the session.
func FailedCommands(root *os.Root) (int, error) {
	s, err := load(root, "", foldingName, journalName)
	if err != nil {
		return 0, err
	}
	return max(s.Failed, 0), nil
}

// restore folds the journal away, and returns the block.
func restore(dir, project string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	unlock, err := atomicfile.Lock(ctx, filepath.Join(dir, lockName))
	if err != nil {
		return "", err
	}
	defer unlock()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()

	// A restore that was killed leaves its journal set aside, and that one goes first.
	if _, err := root.Lstat(foldingName); err == nil {
		if err := foldAway(root, project); err != nil {
			return "", err
		}
	}
	if err = root.Rename(journalName, foldingName); err == nil {
		err = foldAway(root, project)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return Block(root, project)
}

func foldAway(root *os.Root, project string) error {
	s, err := load(root, project, foldingName)
	if err != nil {
		return err
	}
	if err := atomicfile.WriteJSON(filepath.Join(root.Name(), summaryName), s, 0o600); err != nil {
		return err
	}
	return root.Remove(foldingName)
}

func load(root *os.Root, project string, journals ...string) (*summary, error) {
	s, err := readSummary(root)
	if err != nil {
		return nil, err
	}
	for _, name := range journals {
		journal, err := readJournal(root, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, notice.Errorf("%w", err).At(filepath.Join(root.Name(), name), 0).Hinting("remove it")
		}
		s.fold(journal, project)
	}
	return s, nil
}

func readSummary(root *os.Root) (*summary, error) {
	label := filepath.Join(root.Name(), summaryName)
	raw, err := textfile.ReadRawIn(root, summaryName, label)
	if errors.Is(err, fs.ErrNotExist) {
		return &summary{Version: summaryVersion}, nil
	}
	if err != nil {
		return nil, err
	}
	var s summary
	if json.Unmarshal(raw, &s) != nil || s.Version != summaryVersion {
		return nil, notice.Errorf("not a handoff summary of version %d", summaryVersion).
			At(label, 0).
			Hinting("remove it")
	}
	s.Commands, s.Failures, s.Files = last(s.Commands,
		shownCommands), last(s.Failures, keptFailures), last(s.Files, keptFiles)
	return &s, nil
}

func readJournal(root *os.Root, name string) (string, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return "", errors.New("not a regular file")
	}
	head, err := io.ReadAll(io.NewSectionReader(file, 0, headBytes))
	if err != nil {
		return "", err
	}
	from := max(headBytes, info.Size()-tailBytes)
	if from > headBytes {
		head = append(head, recordTag+"\x00\x00"...) // tears the records on both sides of the gap
	}
	tail, err := io.ReadAll(io.NewSectionReader(file, from, tailBytes))
	return string(head) + string(tail), err
}
