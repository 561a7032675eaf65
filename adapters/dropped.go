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

// A cause is the entries of one kind that are dropped for one reason. Its Name is empty.
type cause struct {
	Dropped
	names []string
}

func byCause(losses []Dropped) (causes []cause) {
	index := map[Dropped]int{}
	for _, d := range losses {
		shared := Dropped{Kind: d.Kind, Reason: d.Reason, Partial: d.Partial}
		at, known := index[shared]
		if !known {
			at = len(causes)
			index[shared], causes = at, append(causes, cause{Dropped: shared})
		}
		causes[at].names = append(causes[at].names, d.Name)
	}
	return causes
}

// String says what is dropped and why: "part of the commands a and b: REASON".
func (c cause) String() string {
	what := "the " + c.Kind.Noun()
	if c.Partial {
		what = "part of " + what
	}
	if len(c.names) > 1 {
		what += "s"
	}
	return fmt.Sprintf("%s %s: %s", what, notice.Some(c.names, len(c.names)), c.Reason)
}

func (r *renderer) noteDropped() {
	for _, c := range byCause(r.notePlugins()) {
		dropped := notice.New("dropped", "%s drops %s", r.adapter.Name, c.String())
		r.Notices = append(r.Notices, dropped.Hinting("%s", r.remedy(c)))
	}
}

func (r *renderer) remedy(c cause) string {
	isOwn := func(e compose.Entry) bool { return e.Tier == compose.FromOmh && e.Name == c.names[0] }
	switch {
	case c.Kind == Settings:
		return "remove it from the files in " + r.profile.Owner.Label(r.adapter.SettingsDir(r.profile.Owner))
	case slices.ContainsFunc(r.profile.Entries, isOwn):
		return "launch another harness for it, or see git omh why " + c.names[0]
	}
	unuse := append([]string{"git", "omh", "unuse", "--local", string(c.Kind)}, c.names...)
	return "launch another harness for it, or leave it out with " + notice.Command(unuse...)
}
