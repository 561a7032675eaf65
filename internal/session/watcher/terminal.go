package watcher

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// A terminal is one that the user has run omh in.
type terminal struct {
	Version int    `json:"version"`
	Path    string `json:"path"`
	// Made tells it from a later terminal that has been given the same path.
	Made int64 `json:"made"`
	// Code is the number of the escape sequence by which it shows a notification.
	Code int  `json:"code"`
	Tmux bool `json:"tmux"`
}

const terminalFile = ".terminal.json"

// UseTerminal makes tty the place for the sessions' notifications, and for those of any session whose own
// terminal has been closed. If tty is not a terminal, nothing changes.
func UseTerminal(h home.Home, tty *os.File, sessions ...*session.Session) error {
	t, found := identify(tty)
	if !found {
		return nil
	}
	t.Code, t.Tmux = notificationCode(os.Getenv), os.Getenv("TMUX") != ""
	content, err := json.Marshal(t)
	if err != nil {
		return err
	}
	folders := []string{h.Run()}
	for _, s := range sessions {
		folders = append(folders, s.RunPath())
	}
	for _, folder := range folders {
		err := agentdir.Dir(folder).Write(terminalFile, content, 0o600)
		if err != nil && !os.IsNotExist(err) {
			return fmt.Errorf("note this terminal for notifications: %w", err)
		}
	}
	return nil
}

// identify finds a pseudo-terminal's path by its device number, which works the same on every system.
func identify(tty *os.File) (t terminal, found bool) {
	var own, other unix.Stat_t
	if unix.Fstat(int(tty.Fd()), &own) != nil || own.Mode&unix.S_IFMT != unix.S_IFCHR {
		return t, false
	}
	for _, pattern := range []string{"/dev/pts/[0-9]*", "/dev/ttys[0-9]*", "/dev/tty[0-9]*"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if unix.Stat(path, &other) == nil && other.Rdev == own.Rdev && other.Dev == own.Dev {
				return terminal{Version: 1, Path: path, Made: other.Ctim.Nano()}, true
			}
		}
	}
	return t, false
}

// notificationCode picks one, since a terminal that knows several would show each.
func notificationCode(getenv func(string) string) int {
	switch name := getenv("TERM"); {
	case getenv("KITTY_WINDOW_ID") != "" || strings.Contains(name, "kitty"):
		return 99
	case getenv("VTE_VERSION") != "" || strings.HasPrefix(name, "foot") || strings.HasPrefix(name, "rxvt"):
		return 777
	}
	return 9
}

// ring notifies the session's terminal, or else the one that omh was last used in. Both may have been closed.
func ring(s *session.Session, event Event) {
	for _, file := range []string{s.RunPath(terminalFile), s.Store.Home.Run(terminalFile)} {
		var t terminal
		content, err := os.ReadFile(file)
		if err == nil && json.Unmarshal(content, &t) == nil && t.Version == 1 && t.write(t.notification(event)) {
			return
		}
	}
}

func (t terminal) notification(event Event) string {
	text := strings.TrimSuffix(event.Title+": "+event.Body, ": ")
	// The text starts with a word, since OSC 9 with a number is a command to some terminals.
	sequence := "\x1b]9;omh: " + text + "\a"
	switch t.Code {
	case 99:
		sequence = "\x1b]99;;" + text + "\x1b\\"
	case 777:
		plain := strings.NewReplacer(";", ",").Replace
		sequence = "\x1b]777;notify;" + plain(event.Title) + ";" + plain(event.Body) + "\a"
	}
	if t.Tmux {
		sequence = "\x1bPtmux;" + strings.ReplaceAll(sequence, "\x1b", "\x1b\x1b") + "\x1b\\"
	}
	return sequence + "\a"
}

func (t terminal) write(text string) (written bool) {
	tty, err := os.OpenFile(t.Path, os.O_WRONLY|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer tty.Close()
	var stat unix.Stat_t
	if unix.Stat(t.Path, &stat) != nil || stat.Ctim.Nano() != t.Made {
		return false
	}
	_ = tty.SetWriteDeadline(time.Now().Add(time.Second)) // for a terminal that Ctrl-S has stopped
	_, err = tty.WriteString(text)
	return err == nil
}
