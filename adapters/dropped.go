package adapters

import (
	"fmt"
	"slices"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
)

func (r *renderer) drop(kind compose.Kind, name, format string, args ...any) {
	r.Dropped = append(r.Dropped, Dropped{Kind: kind, Name: name, Reason: fmt.Sprintf(format, args...)})
}

func (r *renderer) dropUnbound(kind compose.Kind, name string) {
	r.drop(kind, name, "its adapter has no place for %s", kind)
}

// noteDropped gives one notice for all the entries of a kind that are dropped for one reason.
func (r *renderer) noteDropped() {
	var causes []Dropped
	names := map[Dropped][]string{}
	for _, d := range r.notePluginLosses() {
		cause := Dropped{Kind: d.Kind, Reason: d.Reason, Partial: d.Partial}
		if names[cause] == nil {
			causes = append(causes, cause)
		}
		names[cause] = append(names[cause], d.Name)
	}
	for _, cause := range causes {
		r.Notices = append(r.Notices, r.dropNotice(cause, names[cause]))
	}
}

func (r *renderer) dropNotice(cause Dropped, names []string) notice.Notice {
	verb, noun := "drops", cause.Kind.Noun()
	if cause.Partial {
		verb = "drops part of"
	}
	if len(names) > 1 {
		noun += "s"
	}
	if cause.Kind == Settings {
		return notice.New("dropped", "%s drops the %s %s: %s", r.adapter.Name, noun, notice.Some(names, len(names)),
			cause.Reason).
			Hinting("remove it from the files in %s", r.profile.Owner.Label(r.adapter.SettingsDir(r.profile.Owner)))
	}
	way := "leave it out with " + notice.Command(
		append([]string{"git", "omh", "unuse", "--local", string(cause.Kind)}, names...)...)
	if slices.ContainsFunc(r.profile.Entries,
		func(e compose.Entry) bool { return e.Tier == compose.FromOmh && e.Name == names[0] }) {
		way = "see git omh why " + names[0]
	}
	return notice.New("dropped", "%s %s the %s %s: %s", r.adapter.Name, verb, noun, notice.Some(names, len(names)),
		cause.Reason).
		Hinting("launch another harness for it, or %s", way)
}
