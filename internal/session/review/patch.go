package review

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/redact"
)

// An edit is what a diff does to one file.
type edit struct {
	path    string
	deleted bool
	// added and removed hold the lines, and lines the number that each added one has in the new file.
	added, removed []string
	lines          []int
}

func patchOf(ctx context.Context, git gitops.Git, from, to gitops.ObjectID, lines int) (string, error) {
	patch, err := git.Config("core.quotePath=false").
		Bytes(ctx, "diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", fmt.Sprint("--unified=", lines),
			from.String(), to.String())
	return string(patch), err
}

// redactPatch looks at a copy whose removed lines start with a space, since a minus on each line would hide a private key.
func redactPatch(patch string) string {
	var redacted strings.Builder
	at := 0
	for _, found := range redact.Find(strings.ReplaceAll(patch, "\n-", "\n ")) {
		redacted.WriteString(patch[at:found.Start] + redact.Mask)
		at = found.End
	}
	return redacted.String() + patch[at:]
}

// editsIn reads a patch that has no lines of context.
func editsIn(patch string) []*edit {
	var edits []*edit
	var current *edit
	inHunk, next := false, 0
	for line := range strings.Lines(patch) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case strings.HasPrefix(line, "diff --git "):
			current, inHunk = &edit{}, false
			edits = append(edits, current)
		case strings.HasPrefix(line, "@@ "):
			_, target, _ := strings.Cut(line, " +")
			_, _ = fmt.Sscanf(target, "%d", &next) // git wrote the number
			inHunk = true
		case inHunk && strings.HasPrefix(line, "+"):
			current.added, current.lines = append(current.added, line[1:]), append(current.lines, next)
			next++
		case inHunk && strings.HasPrefix(line, "-"):
			current.removed = append(current.removed, line[1:])
		case line == "+++ /dev/null":
			current.deleted = true
		case line != "--- /dev/null" && (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")):
			name := strings.TrimSuffix(line[len("+++ "):], "\t")
			if unquoted, err := strconv.Unquote(name); err == nil {
				name = unquoted
			}
			_, current.path, _ = strings.Cut(name, "/")
		}
	}
	return edits
}
