package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-omh/git-omh/gitops"
)

// A ComparedFile is a file that either of two sessions changed. A or B is nil if that one didn't.
type ComparedFile struct {
	Path string             `json:"path"`
	A    *gitops.FileChange `json:"a"`
	B    *gitops.FileChange `json:"b"`
	// Same says that both ended with the same content.
	Same bool `json:"same"`
}

// Compare lines up the files of two sessions.
func Compare(ctx context.Context, git gitops.Git, a, b *Summary) ([]ComparedFile, error) {
	differing, err := git.Fields(ctx, "diff-tree", "-r", "-z", "--name-only", a.Tree.String(), b.Tree.String())
	slices.Sort(differing)
	files, place := []ComparedFile{}, map[string]int{}
	for _, change := range a.Files {
		place[change.Path] = len(files)
		files = append(files, ComparedFile{Path: change.Path, A: &change})
	}
	for _, change := range b.Files {
		if at, both := place[change.Path]; both {
			_, differs := slices.BinarySearch(differing, change.Path)
			files[at].B, files[at].Same = &change, !differs
		} else {
			files = append(files, ComparedFile{Path: change.Path, B: &change})
		}
	}
	slices.SortFunc(files, func(x, y ComparedFile) int { return cmp.Compare(x.Path, y.Path) })
	return files, err
}
