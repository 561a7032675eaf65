package sources

import (
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/notice"
)

// departures names the entries of an old pin that its source no longer supplies on their own.
func departures(locked Pin, now []catalogue.Arrival) (notices []notice.Notice) {
	inPlugins := map[compose.Kind][]string{}
	for _, old := range locked.Entries {
		isSame := func(a catalogue.Arrival) bool { return a.Kind == old.Kind && a.Name == old.Name }
		switch {
		case slices.ContainsFunc(now, isSame):
		case slices.ContainsFunc(now, old.isPartOf):
			inPlugins[old.Kind] = append(inPlugins[old.Kind], old.Name)
		default:
			notices = append(notices, notice.New("left-source",
				"the source %s no longer has the %s %s, which stays in your catalogue",
				locked.Name, old.Kind.Noun(), old.Name).
				Hinting("%s", notice.Command("git", "omh", "unuse", string(old.Kind), old.Name)))
		}
	}
	for _, kind := range sharedKinds() {
		names := inPlugins[kind]
		if names == nil {
			continue
		}
		notices = append(notices, notice.New("left-source",
			"these %s of the source %s come in a plugin now, so your catalogue has them twice: %s",
			kind, locked.Name, notice.Some(names, 8)).
			Hinting("%s", notice.Command(append([]string{"git", "omh", "unuse", string(kind)}, names...)...)))
	}
	return notices
}

// isPartOf reports whether a is a plugin that has a file of the entry's name.
func (p Pinned) isPartOf(a catalogue.Arrival) bool {
	if a.Kind != compose.Plugins || p.Kind == compose.Rules {
		return false
	}
	ending := strings.TrimPrefix(p.Kind.File(p.Name), string(p.Kind))
	for file := range a.Files {
		if strings.HasSuffix(file, ending) {
			return true
		}
	}
	return false
}
