package notice

import "strings"

// Nearest returns the known word that is the fewest edits away from word.
func Nearest(word string, known []string) string {
	best, least := "", 0
	for _, candidate := range known {
		d := distance(strings.ToLower(word), strings.ToLower(candidate))
		if best == "" || d < least {
			best, least = candidate, d
		}
	}
	return best
}

// NearMiss returns the known word that word is a slip for, or the start of. If there is none it returns "".
func NearMiss(word string, known []string) string {
	const shortest, mostEdits = 3, 2
	word = strings.ToLower(word)
	nearest := Nearest(word, known)
	allowed := min(max(len(word), len(nearest))/shortest, mostEdits)
	if nearest != "" && distance(word, strings.ToLower(nearest)) <= allowed {
		return nearest
	}
	for _, candidate := range known {
		if len(word) >= shortest && strings.HasPrefix(strings.ToLower(candidate), word) {
			return candidate
		}
	}
	return ""
}

// Suggest is a hint that offers the near miss, if there is one, and otherwise says where the known words are.
func Suggest(word string, known []string, otherwise string) string {
	if miss := NearMiss(word, known); miss != "" {
		return "did you mean " + miss + "?"
	}
	return otherwise
}

// distance counts the letters to add, drop or change, and the neighbours to swap, that make a into b.
func distance(a, b string) int {
	var twoUp []int
	up := make([]int, len(b)+1)
	for j := range up {
		up[j] = j
	}
	for i := range len(a) {
		row := make([]int, len(b)+1)
		row[0] = i + 1
		for j := range len(b) {
			change := up[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, row[j]+1, up[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], twoUp[j-1]+1)
			}
		}
		twoUp, up = up, row
	}
	return up[len(b)]
}
