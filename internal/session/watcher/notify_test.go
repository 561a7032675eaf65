package watcher

import (
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

func TestTheAgentsTextStaysText(t *testing.T) {
	s := &session.Session{Store: &session.Store{Home: home.Home{Dir: t.TempDir()}}}
	s.Name, s.Checkout = "s01", "/src/app"
	probe := session.Probe{Pod: pod.Up}
	probe.Attention = wire.Attention{Need: wire.Question, Message: "-u <b>x</b>;\\n\a\x1b\\\u009c\n$(id)"}
	event := eventOf(s, probe)
	const body = `-u <b>x</b>;\n[U+0007][U+001B]\[U+009C] $(id)`

	for want, terminal := range map[string]terminal{
		"\x1b]9;omh: s01 in app has a question: " + body + "\a\a":                                  {Code: 9},
		"\x1b]99;;s01 in app has a question: " + body + "\x1b\\\a":                                 {Code: 99},
		"\x1b]777;notify;s01 in app has a question;" + strings.ReplaceAll(body, ";", ",") + "\a\a": {Code: 777},
		"\x1bPtmux;\x1b\x1b]9;omh: s01 in app has a question: " + body + "\a\x1b\\\a":              {Code: 9, Tmux: true},
	} {
		if got := terminal.notification(event); got != want {
			t.Errorf("%+v gets %q, want %q", terminal, got, want)
		}
	}
	want := []string{"--", event.Title, `-u &lt;b&gt;x&lt;/b&gt;;\\n[U+0007][U+001B]\\[U+009C] $(id)`}
	if got := desktopCommand("linux", event); !slices.Equal(got[2:], want) {
		t.Errorf("notify-send gets %q", got)
	}
	if got := desktopCommand("darwin", event); !slices.Equal(got[3:], []string{"--", event.Title, body}) {
		t.Errorf("osascript gets %q", got)
	}
}
