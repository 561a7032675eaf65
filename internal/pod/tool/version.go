package tool

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A release is a version's numbers. Anything else, such as a release candidate, is never chosen.
type release []int

func parseRelease(text string) (release, bool) {
	var numbers release
	for part := range strings.SplitSeq(text, ".") {
		number, err := strconv.Atoi(part)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, number)
	}
	return numbers, true
}

// against compares only as many numbers as the bound has, so 3.12.4 equals the bound 3.12.
func (r release) against(bound release) int {
	padded := append(slices.Clone(r), make(release, len(bound))...)
	return slices.Compare(padded[:len(bound)], bound)
}

// shared counts the leading numbers that two releases have in common.
func (r release) shared(other release) int {
	count := 0
	for count < min(len(r), len(other)) && r[count] == other[count] {
		count++
	}
	return count
}

// A condition is an operator and its bound, as npm or Python writes them.
type condition struct {
	operator string
	bound    release
}

func (c condition) admits(r release) bool {
	order := r.against(c.bound)
	switch c.operator {
	case ">=":
		return order >= 0
	case ">":
		return order > 0
	case "<=":
		return order <= 0
	case "<":
		return order < 0
	case "!=":
		return order != 0
	case "^":
		fixed := 1
		if c.bound[0] == 0 {
			fixed = min(2, len(c.bound))
		}
		return order >= 0 && r.shared(c.bound) >= fixed
	case "~":
		return order >= 0 && r.shared(c.bound) >= min(2, len(c.bound))
	case "~=", "~>":
		return order >= 0 && r.shared(c.bound) >= len(c.bound)-1
	default:
		return order == 0
	}
}

var conditionPattern = sync.OnceValue(func() *regexp.Regexp {
	// What follows the numbers, as in 21.0.4+7 or 20.x, says nothing that conda-forge's versions have.
	return regexp.MustCompile(`(>=|<=|!=|~=|~>|[<>^~]| - )?\s*v?(\d{1,9}(?:\.\d{1,9})*)[\w.+*-]*`)
})

// parseRange returns alternatives, each of conditions that must all hold.
func parseRange(text string) [][]condition {
	var alternatives [][]condition
	for alternative := range strings.SplitSeq(text, "||") {
		var all []condition
		for _, match := range conditionPattern().FindAllStringSubmatch(alternative, -1) {
			bound, _ := parseRelease(match[2])
			operator := match[1]
			if operator == " - " && all != nil {
				all[len(all)-1].operator = ">="
				operator = "<="
			}
			all = append(all, condition{operator, bound})
		}
		if all != nil {
			alternatives = append(alternatives, all)
		}
	}
	return alternatives
}

func inRange(r release, alternatives [][]condition) bool {
	return alternatives == nil || slices.ContainsFunc(alternatives, func(all []condition) bool {
		return !slices.ContainsFunc(all, func(c condition) bool { return !c.admits(r) })
	})
}

// Choose picks one of the available versions: the newest that is wanted, and of the tool's default
// line if the range allows that. If none is wanted it takes the nearest, and says so.
func (d Definition) Choose(available []string, wanted string) (version string, nearest bool) {
	wanted = strings.ToLower(wanted)
	wanted = cmp.Or(d.Codenames[strings.TrimPrefix(wanted, "lts/")], wanted)
	spelling := map[string]string{}
	var releases []release
	for _, text := range available {
		if r, ok := parseRelease(text); ok {
			releases = append(releases, r)
			spelling[fmt.Sprint(r)] = text
		}
	}
	if releases == nil {
		return "", false
	}
	slices.SortFunc(releases, slices.Compare)

	alternatives := parseRange(wanted)
	fitting := keep(releases, alternatives)
	if len(fitting) == 0 {
		return spelling[fmt.Sprint(closest(releases, alternatives[0][0].bound))], true
	}
	if usual := keep(fitting, parseRange(d.Default)); len(usual) > 0 && wanted != "latest" {
		fitting = usual
	}
	// A word such as nightly names something that conda-forge doesn't have.
	anyWillDo := slices.Contains([]string{"", "*", "latest", "stable", "lts", "lts/*", "system", "node"}, wanted)
	return spelling[fmt.Sprint(fitting[len(fitting)-1])], alternatives == nil && !anyWillDo
}

func keep(releases []release, alternatives [][]condition) []release {
	return slices.DeleteFunc(slices.Clone(releases), func(r release) bool { return !inRange(r, alternatives) })
}

// closest stays in the wanted line as far as it can, and there prefers a later release to an earlier one.
func closest(sorted []release, wanted release) release {
	best := sorted[0]
	for _, r := range sorted[1:] {
		gain := r.shared(wanted) - best.shared(wanted)
		if gain > 0 || gain == 0 && best.against(wanted) < 0 {
			best = r
		}
	}
	return best
}
