package reviewpage

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/gitops"
)

// A side is a file before or after its change. It is zero if there is no such file.
type side struct {
	Path string          `json:"path"`
	Mode string          `json:"mode"`
	ID   gitops.ObjectID `json:"id"`
	Size int64           `json:"size"`
}

// A file is one entry of a diff.
type file struct {
	// Path is the new one, unless the file is deleted.
	Path      string `json:"path"`
	Old       side   `json:"old,omitzero"`
	New       side   `json:"new,omitzero"`
	Added     int    `json:"added"`
	Deleted   int    `json:"deleted"`
	Binary    bool   `json:"binary,omitempty"`
	Generated bool   `json:"generated,omitempty"`
	Seen      bool   `json:"seen,omitempty"`
}

// version is what the user has seen of a file. The page spells it the same way.
func (f file) version() string { return f.New.Mode + ":" + f.New.ID.String() }

// filesIn lists what differs between two trees, with renames found.
func filesIn(ctx context.Context, git gitops.Git, trees span) ([]file, error) {
	fields, err := git.Fields(ctx, "diff-tree", "-r", "-z", "--raw", "--numstat", "--find-renames", "--no-textconv",
		"--ignore-submodules=none", trees.From.String(), trees.To.String(), "--")
	if err != nil {
		return nil, err
	}
	next := func() (field string) {
		if len(fields) > 0 {
			field, fields = fields[0], fields[1:]
		}
		// A name comes back from the page as it went there, in JSON.
		return strings.ToValidUTF8(field, "\uFFFD")
	}

	// First comes ":old-mode new-mode old-id new-id status" for each file, then a path, or two for a rename.
	files := []file{}
	for len(fields) > 0 && strings.HasPrefix(fields[0], ":") {
		facts := strings.Fields(next()[1:])
		oldPath := next()
		newPath := oldPath
		if strings.HasPrefix(facts[4], "R") {
			newPath = next()
		}
		before, after := sideOf(oldPath, facts[0], facts[2]), sideOf(newPath, facts[1], facts[3])
		files = append(files, file{Path: newPath, Old: before, New: after})
	}

	// Then come the counts in the same order, each with its path, or followed by a rename's two.
	for i := range files {
		counts := strings.SplitN(next(), "\t", 3)
		if len(counts) != 3 {
			return nil, fmt.Errorf("git gave no count of lines for %q", files[i].Path)
		}
		files[i].Added, _ = strconv.Atoi(counts[0])
		files[i].Deleted, _ = strconv.Atoi(counts[1])
		files[i].Binary = counts[0] == "-"
		if counts[2] == "" {
			next()
			next()
		}
	}
	return files, nil
}

func sideOf(path, mode, id string) side {
	if mode == "000000" {
		return side{}
	}
	return side{Path: path, Mode: mode, ID: gitops.ObjectID(id)}
}

// describe adds what only the files that are shown need.
func describe(ctx context.Context, git gitops.Git, files []file, tree gitops.ObjectID) error {
	if len(files) == 0 {
		return nil
	}
	var ids strings.Builder
	var sides []*side
	for i := range files {
		for _, s := range []*side{&files[i].Old, &files[i].New} {
			if s.ID != "" && s.Mode != submoduleMode {
				sides = append(sides, s)
				fmt.Fprintln(&ids, s.ID)
			}
		}
	}
	sizes, err := git.Input(ids.String()).Lines(ctx, "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return err
	}
	for i := range min(len(sizes), len(sides)) {
		sides[i].Size, _ = strconv.ParseInt(sizes[i], 10, 64)
	}
	return markGenerated(ctx, git, files, tree)
}

const submoduleMode = "160000"
