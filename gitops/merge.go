package gitops

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A Merge is the result of merging two commits in memory.
type Merge struct {
	// Tree has conflict markers in the files that Conflicts lists.
	Tree      ObjectID
	Conflicts []string
	// Stages are the conflicted entries, as `update-index --index-info` takes them.
	Stages []string
}

// MergeTree merges without touching a worktree, an index or a ref.
func (g Git) MergeTree(ctx context.Context, ours, theirs ObjectID) (Merge, error) {
	fields, err := g.Fields(ctx, "merge-tree", "--write-tree", "--no-messages", "-z", ours.String(), theirs.String())
	if err != nil && (!SaidNo(err) || fields == nil) {
		return Merge{}, err
	}
	merge := Merge{Tree: ObjectID(fields[0])}
	for _, stage := range fields[1:] {
		if _, path, ok := strings.Cut(stage, "\t"); ok {
			merge.Stages = append(merge.Stages, stage)
			merge.Conflicts = append(merge.Conflicts, path)
		}
	}
	merge.Conflicts = slices.Compact(merge.Conflicts)
	if err != nil && merge.Conflicts == nil {
		merge.Conflicts = []string{"(a renamed folder)"}
	}
	return merge, nil
}

// MergeFrom is MergeTree with a base that history doesn't give.
// Before 2.40 git takes none, so both sides are grafted onto it.
func (g Git) MergeFrom(ctx context.Context, base, ours, theirs ObjectID) (Merge, error) {
	sides := []ObjectID{ours, theirs}
	for i, side := range sides {
		grafted, err := g.graft(ctx, side, base)
		if err != nil {
			return Merge{}, err
		}
		sides[i] = grafted
	}
	return g.MergeTree(ctx, sides[0], sides[1])
}

// AddsNothing reports whether the merge leaves target as it is.
func (g Git) AddsNothing(ctx context.Context, merge Merge, target ObjectID) (bool, error) {
	tree, err := g.TreeOf(ctx, target)
	return err == nil && merge.Conflicts == nil && merge.Tree == tree, err
}

// Contains reports whether target has all of tip's changes, however they were
// landed: by a merge, a rebase or a squash.
func (g Git) Contains(ctx context.Context, target, tip ObjectID) (bool, error) {
	if merged, err := g.IsAncestor(ctx, tip, target); merged || err != nil {
		return merged, err
	}
	fork, err := g.MergeBase(ctx, target, tip)
	if err != nil || fork == "" || fork == target {
		return false, err
	}
	if has, err := g.hasChanges(ctx, target, tip); has || err != nil {
		return has, err
	}
	// The target may have moved on since, so look in its history for the latest of
	// the same patches. That is only a lead, as git compares them without whitespace.
	squashed, err := g.graft(ctx, tip, fork)
	if err != nil {
		return false, err
	}
	for _, candidate := range []ObjectID{squashed, tip} {
		sides := fmt.Sprintf("%s...%s", target, candidate)
		marked, err := g.Text(ctx, "rev-list", "--topo-order", "--left-only", "--cherry-mark", sides)
		if err != nil {
			return false, err
		}
		if _, same, found := strings.Cut(marked, "="); found {
			if has, err := g.hasChanges(ctx, ObjectID(same[:len(fork)]), tip); has || err != nil {
				return has, err
			}
		}
	}
	return false, nil
}

func (g Git) hasChanges(ctx context.Context, target, tip ObjectID) (bool, error) {
	merge, err := g.MergeTree(ctx, target, tip)
	if err != nil {
		return false, err
	}
	return g.AddsNothing(ctx, merge, target)
}

// graft returns a commit with the files of treeish, whose only parent is base.
func (g Git) graft(ctx context.Context, treeish, base ObjectID) (ObjectID, error) {
	return g.AsOmh().
		Object(ctx, "commit-tree", "-m", "Grafted for a merge", "-p", base.String(), treeish.String()+"^{tree}")
}
