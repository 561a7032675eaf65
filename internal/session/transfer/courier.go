package transfer

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/bundle"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/session"
)

const (
	// maxPasted and patience bound a delivery, during which the user's keys wait.
	maxPasted = 64 << 20
	patience  = 30 * time.Second
)

// A Courier is the client.Courier of a session's agent.
type Courier struct {
	Session *session.Session
	// Terminal gets a bell for each failure. The agent has the screen, so the words wait for Report.
	Terminal io.Writer

	mutex    sync.Mutex
	failures []notice.Notice
}

// Files returns the pod's paths for files of this machine, and sends it those that it lacks.
func (c *Courier) Files(ctx context.Context, files []string) string {
	var inPod []string
	for _, file := range files {
		placed, err := c.place(ctx, file)
		if err != nil {
			c.fail(filepath.Base(file), err)
			return ""
		}
		inPod = append(inPod, strings.ReplaceAll(placed, " ", `\ `))
	}
	return strings.Join(inPod, " ")
}

func (c *Courier) place(ctx context.Context, file string) (string, error) {
	s := c.Session
	if name, outside := below(s.Dir(), file); !outside {
		return path.Join(paths.Work, name), nil
	}
	resolved, err := resolve(s, file)
	if err != nil {
		return "", err
	}
	content, err := agentdir.Dir(filepath.Dir(resolved)).Read(filepath.Base(resolved), maxPasted+1)
	if err != nil {
		return "", err
	}
	// The agent should edit its own copy of a project's file, and not a second one.
	if name, outside := below(s.Store.Repo.Root, resolved); !outside {
		own, err := agentdir.Dir(s.Dir()).Read(name, maxPasted)
		if err == nil && bytes.Equal(own, content) {
			return path.Join(paths.Work, name), nil
		}
	}
	return c.deliver(ctx, plainName(filepath.Base(file)), content)
}

// ClipboardImage sends the image on the clipboard, if there is one, and returns its path in the pod.
func (c *Courier) ClipboardImage(ctx context.Context) string {
	image, err := clipboardImage(ctx)
	placed := ""
	if image != nil {
		placed, err = c.deliver(ctx, "clipboard.png", image)
	}
	if err != nil {
		c.fail("the clipboard", err)
		return ""
	}
	return placed
}

func (c *Courier) deliver(ctx context.Context, name string, content []byte) (string, error) {
	if len(content) > maxPasted {
		return "", notice.Errorf("it is past the limit of 64 MiB").Hinting("git omh s cp FILE %s:", c.Session.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	dir := path.Join(paths.Inbox, strings.ToLower(rand.Text()[:6]))
	fill := func(p bundle.Packer) error { return p.AddContent(content, name) }
	return path.Join(dir, name), send(ctx, c.Session, dir, []string{name}, false, fill)
}

// plainName needs no quotes, which each harness reads in its own way.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '_' {
			return r
		}
		return '-'
	}, name)
}

func (c *Courier) fail(what string, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.failures = append(c.failures,
		notice.New("not-pasted", "%s didn't reach the agent: %v", what, err).Hinting("%s", notice.HintOf(err)))
	_, _ = io.WriteString(c.Terminal, "\a") // Report says it too
}

// Report tells the user what couldn't be delivered.
func (c *Courier) Report() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, failure := range c.failures {
		c.Session.Store.Notify(failure)
	}
}
