package curate

import "slices"

// without returns list less each of names.
func without(list, names []string) []string {
	unwanted := setOf(names)
	return slices.DeleteFunc(slices.Clone(list), func(name string) bool { return unwanted[name] })
}

// union returns list, and after it each of names that it lacks.
func union(list, names []string) []string {
	joined, seen := slices.Clone(list), setOf(list)
	for _, name := range names {
		if !seen[name] {
			joined, seen[name] = append(joined, name), true
		}
	}
	return joined
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
