package gitops

import (
	"context"
	"slices"
	"strings"
)

// A Sieve takes new gitlinks and secret files out of what an agent made. Once a
// gitlink to an agent's repository is in the index, the user's own `git status`
// would run that repository's configuration.
type Sieve struct {
	Repo *Repo
	// Known are commits that the host already trusts. Their gitlinks are not new.
	Known []ObjectID
	// Secret picks the files that must never be committed.
	Secret func(path string) bool
	// Filtered picks, out of new files, those that the user's clean filters must store. The pod has no filters.
	Filtered func(ctx context.Context, paths []string) ([]string, error)
}

// Commits returns tip's history with those paths left out, and the paths. The
// same input always gives the same commits, so a second import continues the first.
func (s Sieve) Commits(ctx context.Context, tip ObjectID) (sieved ObjectID, leftOut []string, err error) {
	args := []string{"rev-list", "--reverse", "--topo-order", tip.String(), "--not"}
	for _, known := range s.Known {
		args = append(args, known.String())
	}
	commits, err := s.Repo.Lines(ctx, args...)
	if err != nil || commits == nil {
		return tip, nil, err
	}
	eachCommit := s.Repo.Input(strings.Join(commits, "\n") + "\n")
	leftOut, others, err := s.sortAdded(ctx, eachCommit, "--stdin", "-m", "--root", "--no-commit-id")
	if err != nil {
		return tip, nil, err
	}
	filtered, err := s.Filtered(ctx, others)
	leftOut = append(leftOut, slices.DeleteFunc(filtered, func(path string) bool { return s.known(ctx, path, "") })...)
	if err != nil || len(leftOut) == 0 {
		return tip, nil, err
	}
	rewritten := map[ObjectID]ObjectID{}
	for _, line := range commits {
		commit := ObjectID(line)
		if rewritten[commit], err = s.rewrite(ctx, commit, leftOut, rewritten); err != nil {
			return "", nil, err
		}
	}
	return rewritten[tip], leftOut, nil
}

// Tree returns tree with those paths left out.
func (s Sieve) Tree(ctx context.Context, tree ObjectID) (ObjectID, error) {
	leftOut, _, err := s.sortAdded(ctx, s.Repo.Git, s.Known[0].String(), tree.String())
	if err != nil || leftOut == nil {
		return tree, err
	}
	return s.without(ctx, tree, leftOut)
}

// sortAdded parts the paths that a diff adds into gitlinks and secrets, and the others.
func (s Sieve) sortAdded(ctx context.Context, git Git, diffArgs ...string) (offenders, others []string, err error) {
	added := []string{"diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", "--diff-filter=AT"}
	fields, err := git.Fields(ctx, append(added, diffArgs...)...)
	for i := 0; i+1 < len(fields); i += 2 {
		newMode, path := strings.Fields(fields[i])[1], fields[i+1]
		if s.Secret(path) || newMode == gitlinkMode && !s.known(ctx, path, gitlinkMode) {
			offenders = append(offenders, path)
		} else {
			others = append(others, path)
		}
	}
	slices.Sort(offenders)
	slices.Sort(others)
	return slices.Compact(offenders), slices.Compact(others), err
}

// known reports whether a trusted commit has path, with that mode unless it is "".
func (s Sieve) known(ctx context.Context, path, mode string) bool {
	return slices.ContainsFunc(s.Known, func(commit ObjectID) bool {
		entry, _ := s.Repo.Text(ctx, "--literal-pathspecs", "ls-tree", "--full-tree", commit.String(), "--", path)
		return entry != "" && strings.HasPrefix(entry, mode)
	})
}

func (s Sieve) without(ctx context.Context, treeish ObjectID, paths []string) (ObjectID, error) {
	absent := make([]Entry, len(paths))
	for i, path := range paths {
		absent[i].Path = path
	}
	return s.Repo.TreeWith(ctx, treeish, absent)
}

// rewrite keeps a commit's author, dates and message, and changes only its tree and parents.
func (s Sieve) rewrite(
	ctx context.Context, commit ObjectID, paths []string, rewritten map[ObjectID]ObjectID,
) (ObjectID, error) {
	tree, err := s.without(ctx, commit, paths)
	if err != nil {
		return "", err
	}
	raw, err := s.Repo.Bytes(ctx, "cat-file", "commit", commit.String())
	if err != nil {
		return "", err
	}
	head, message, _ := strings.Cut(string(raw), "\n\n")
	headers := strings.Split(head, "\n")
	for i, header := range headers {
		name, id, _ := strings.Cut(header, " ")
		if name == "tree" {
			headers[i] = "tree " + tree.String()
		} else if parent := rewritten[ObjectID(id)]; name == "parent" && parent != "" {
			headers[i] = "parent " + parent.String()
		}
	}
	object := strings.Join(headers, "\n") + "\n\n" + message
	return s.Repo.Input(object).Object(ctx, "hash-object", "-t", "commit", "-w", "--stdin")
}
