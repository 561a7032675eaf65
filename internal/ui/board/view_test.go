package board

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/overview"
	"github.com/git-omh/git-omh/internal/session/review"
)

// crowded returns sessions of two repositories, with long, wide and hostile text in every field that an agent fills.
func crowded(n int) (entries []*entry) {
	text := strings.Repeat("宽い text\x1b]0;title\a\r\t\u202e", 40)
	for i := range n {
		e := &entry{Row: &overview.Row{Session: &session.Session{Store: &session.Store{ID: fmt.Sprint(i % 2)}}}}
		e.Name, e.Path, e.Checkout = fmt.Sprint("session-no-", i), fmt.Sprint("/w/", i), "/src/a-long-repository"
		e.Attention = session.Attention{Need: wire.Question, Since: time.Now(), Task: text, Message: text}
		e.Changes.Files = []gitops.FileChange{{Path: text, Added: 1234, Deleted: 567}}
		e.Changes.Hazards = []notice.Notice{{Text: text}}
		e.Overlaps = map[string][]string{text: {"other"}}
		e.usage = usage{tokens: traffic.Tokens{Sum: 1_234_567}, refused: []traffic.HostCount{{Host: text}}}
		e.verification.State = review.Passed
		entries = append(entries, e)
	}
	return entries
}

func shownAt(width, height int, entries []*entry, keys string) (*board, string) {
	b := &board{Options: Options{Harnesses: []string{"claude"}}}
	b.Update(tea.WindowSizeMsg{Width: width, Height: height})
	b.Update(snapshot{entries: entries})
	for _, key := range keys {
		b.Update(tea.KeyPressMsg{Code: key, Text: string(key)})
	}
	return b, b.View().Content
}

func TestTheBoardFitsItsWindowAndPrintsOnlyText(t *testing.T) {
	styles := strings.NewReplacer("\x1b[m", "", "\x1b[1m", "", "\x1b[2m", "", "\x1b[31m", "", "\x1b[32m", "",
		"\x1b[33m", "", "\x1b[1;33m", "")
	for _, size := range [][2]int{{80, 24}, {50, 12}, {200, 60}, {10, 3}} {
		for _, keys := range []string{"", "G", "a", "s" + strings.Repeat("宽", 90), "m"} {
			b, _ := shownAt(size[0], size[1], crowded(30), keys)
			for _, outcome := range []*outcome{nil, {text: b.entries[0].Task}} {
				b.outcome = outcome
				lines := strings.Split(styles.Replace(b.View().Content), "\n")
				for _, line := range lines {
					if ansi.StringWidth(line) > size[0] || len(lines) > size[1] || notice.EscapeLine(line) != line {
						t.Fatalf("at %v after %q, among %d lines: %q", size, keys, len(lines), line)
					}
				}
			}
		}
	}
}

func TestAt80By24NothingIsLeftOut(t *testing.T) {
	_, screen := shownAt(80, 24, crowded(30), "G")
	for _, want := range []string{
		"30 questions", "> session-no-29", "+1234 -567", "1.2M", "passed   O R H", "21 above, 0 below",
		"Task", "Asks", "Hazard", "Refused", "Overlaps", "Changes", "q quit",
	} {
		if !strings.Contains(ansi.Strip(screen), want) {
			t.Errorf("%q is not in:\n%s", want, ansi.Strip(screen))
		}
	}
}

func TestADialogStaysWithItsSessionWhenTheOrderChanges(t *testing.T) {
	entries := crowded(3)
	b, _ := shownAt(80, 24, entries, "jx")
	b.Update(snapshot{entries: []*entry{entries[1], entries[2], entries[0]}})
	if screen := ansi.Strip(b.View().Content); !strings.Contains(screen, "> session-no-1") ||
		!strings.Contains(screen, "Remove session-no-1?") {
		t.Errorf("got:\n%s", screen)
	}
}

func TestKeysGoToTheSessionThatWasJustStarted(t *testing.T) {
	for _, made := range []bool{true, false} {
		entries := crowded(4)
		b, _ := shownAt(80, 24, entries[:2], "ntask")
		b.ctx, b.feed = t.Context(), newFeed(b.Home, nil)
		stale := snapshot{began: time.Now(), entries: entries[:2]}
		b.Update(tea.KeyPressMsg{Code: tea.KeyEnter})
		entries[3].Created, entries[2].Created = time.Now(), time.Now().Add(time.Second)
		b.Update(outcome{})
		b.Update(stale)
		b.Update(tea.KeyPressMsg{Code: 's', Text: "s"})

		want := "To session-no-3:"
		if !made {
			entries, want = entries[:2], keyHelp
		}
		b.Update(snapshot{began: time.Now(), entries: entries})
		if screen := ansi.Strip(b.View().Content); !strings.Contains(screen, want) || b.started != nil {
			t.Errorf("%q is not in:\n%s", want, screen)
		}
	}
}
