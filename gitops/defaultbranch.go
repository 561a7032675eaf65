package gitops

import (
	"context"
	"strings"
)

// A Branch is a ref with the commit that it points at.
type Branch struct {
	// Name is the short name, such as main or origin/main.
	Name   string
	Commit ObjectID
}

// DefaultBranch returns the first that exists of origin/HEAD's target,
// init.defaultBranch, main and master, the same three on origin, and the checkout's
// own branch. Before the first commit there is none, and Commit is empty.
func (r *Repo) DefaultBranch(ctx context.Context, config Config, head Head) (Branch, error) {
	const originHead = "refs/remotes/origin/HEAD"
	candidates := []string{originHead}
	// A clone whose origin/HEAD is unset or dangling may have no local copy of the default branch.
	for _, prefix := range []string{"refs/heads/", "refs/remotes/origin/"} {
		for _, name := range []string{config["init.defaultbranch"], "main", "master"} {
			if name != "" {
				candidates = append(candidates, prefix+name)
			}
		}
	}
	if head.Branch != "" {
		candidates = append(candidates, "refs/heads/"+head.Branch)
	}
	// for-each-ref leaves out a symbolic ref whose target is gone.
	list := []string{"for-each-ref", "--format=%(refname) %(objectname) %(symref:short)"}
	lines, err := r.Lines(ctx, append(list, candidates...)...)
	for _, candidate := range candidates {
		for _, line := range lines {
			if fields := strings.Fields(line); fields[0] == candidate && len(fields) == 3 {
				return Branch{Name: fields[2], Commit: ObjectID(fields[1])}, nil
			} else if fields[0] == candidate {
				name := strings.TrimPrefix(strings.TrimPrefix(candidate, "refs/heads/"), "refs/remotes/")
				return Branch{Name: name, Commit: ObjectID(fields[1])}, nil
			}
		}
	}
	return Branch{}, err
}
