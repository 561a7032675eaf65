package session

import (
	"maps"
	"slices"
)

// Overlaps returns, for each session's name, the files that another session also changed, with those sessions.
func Overlaps(changes map[string]Changes) map[string]map[string][]string {
	overlaps := map[string]map[string][]string{}
	if len(changes) < 2 {
		return overlaps
	}
	changedBy := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		overlaps[name] = map[string][]string{}
		for _, file := range changes[name].Files {
			changedBy[file.Path] = append(changedBy[file.Path], name)
		}
	}
	for path, names := range changedBy {
		if len(names) < 2 {
			continue
		}
		for i, name := range names {
			overlaps[name][path] = slices.Concat(names[:i], names[i+1:])
		}
	}
	return overlaps
}
