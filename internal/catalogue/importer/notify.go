package importer

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/file/tomledit"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

const notifyDesktop = settings.NotifyDesktop

var (
	// desktopNotifier matches a call that shows a notification, and soundPlayer one that plays a sound.
	desktopNotifier = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:notify-send|terminal-notifier|display notification|BurntToast|dunstify)\b`)
	})
	soundPlayer = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\S*/)?(?:afplay|paplay|aplay|say) [^;|&<>$\x60\n]*&?$`)
	})
)

// readNotifier takes a hook of the user's that only calls for their attention as a way to notify, since
// no pod can reach the desktop. It reports whether the hook was one.
func (r *reader) readNotifier(native nativeHook, c command, scripts []script, label string) bool {
	alerts := slices.Contains(r.Hooks.Alerts, native.event)
	if r.Top != "" || !alerts && r.moment(native.event) != hooks.TurnEnd {
		return false
	}
	text := strings.TrimSpace(native.command())
	// At the end of a turn, a hook that runs something else as well is more than a notifier.
	notifies := desktopNotifier().MatchString(text) && (alerts || c.opaque == "") ||
		slices.ContainsFunc(scripts, func(s script) bool {
			return desktopNotifier().MatchString(s.text) && (alerts || strings.Contains(path.Base(s.file), "notif"))
		})
	switch {
	case notifies:
		r.addNotifier(notifyDesktop, "a hook on "+native.event, label)
	case soundPlayer().MatchString(text) && len(redact.Find(text)) == 0:
		r.addNotifier(text, "a hook on "+native.event, label)
	default:
		return false
	}
	return true
}

// addNotifier adds a way to the personal setting notify, and keeps those that are in force.
func (r *reader) addNotifier(way, source, label string) {
	f := Found{Kind: adapters.Settings, Name: "notify", From: label}
	f.Note = fmt.Sprintf("%s becomes %q in omh's own notify, for every harness", source, way)
	f.put = func(ctx context.Context, f *Found, dryRun bool) error {
		personal, err := workspace.PersonalSettings(r.Home)
		if err != nil {
			return err
		}
		if slices.Contains(personal.Notify, way) || r.notifiers[way] {
			f.Outcome = Present
			return nil
		}
		r.notifiers[way] = true
		if dryRun {
			return nil
		}
		file := catalogue.File(r.Home, path.Base(r.Home.Settings()))
		_, err = tomledit.EditFile(ctx, file, func(doc *tomledit.Document) error {
			return doc.Set([]string{"notify"}, append(personal.Notify, way))
		})
		return err
	}
	r.add(f, nil)
}
