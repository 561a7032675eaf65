package reviewpage

import (
	"context"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/gitops"
)

// A hunk replaces some lines with others, and has no context. Old and New count the lines before it.
type hunk struct {
	Old     int `json:"old"`
	Removed int `json:"removed"`
	New     int `json:"new"`
	Added   int `json:"added"`
}

func hunksBetween(ctx context.Context, git gitops.Git, before, after gitops.ObjectID) ([]hunk, error) {
	patch, err := git.Env("GIT_DIFF_OPTS=").Bytes(ctx, "diff", "--no-ext-diff", "--no-textconv", "--no-color", "--text",
		"--unified=0", "--inter-hunk-context=0", before.String(), after.String(), "--")
	hunks := []hunk{}
	for line := range strings.Lines(string(patch)) {
		if strings.HasPrefix(line, "@@ ") {
			var h hunk
			fields := strings.Fields(line)
			h.Old, h.Removed = rangeOf(fields[1])
			h.New, h.Added = rangeOf(fields[2])
			hunks = append(hunks, h)
		}
	}
	return hunks, err
}

// rangeOf reads "-12,3" or "+12". git gives the first line of a range, but the line before an empty one.
func rangeOf(field string) (before, count int) {
	first, length, hasLength := strings.Cut(field[1:], ",")
	before, _ = strconv.Atoi(first)
	count = 1
	if hasLength {
		count, _ = strconv.Atoi(length)
	}
	if count > 0 {
		before--
	}
	return before, count
}

// follow returns where the lines from start to end are after the hunks, and whether they were touched.
// Lines that were replaced lead to their replacement, and deleted ones to the line above.
func follow(hunks []hunk, start, end int) (newStart, newEnd int, touched bool) {
	newStart, newEnd = start, end
	for _, h := range hunks {
		first, last := h.Old+1, h.Old+h.Removed
		shift := h.New + h.Added - last
		if start > last {
			newStart = start + shift
		} else if start >= first {
			newStart = h.New + min(start-h.Old, max(h.Added, 1))
		}
		switch {
		case end > last:
			newEnd = end + shift
		case end == last && h.Removed > 0:
			newEnd = h.New + h.Added
		case end >= first:
			newEnd = h.New + min(end-h.Old, h.Added)
		}
		touched = touched || start <= last && end >= first
	}
	newEnd = max(newEnd, 1)
	return min(newStart, newEnd), newEnd, touched
}
