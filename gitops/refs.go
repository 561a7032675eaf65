package gitops

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Head is where a checkout stands.
type Head struct {
	// Branch is empty when HEAD is detached.
	Branch string
	// Commit is empty before the first commit.
	Commit ObjectID
}

// Head returns the checkout's branch and commit.
func (g Git) Head(ctx context.Context) (Head, error) {
	lines, err := g.Lines(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
	if err == nil && len(lines) >= 2 {
		branch, _ := strings.CutPrefix(lines[1], "refs/heads/")
		if lines[1] == "HEAD" {
			branch = ""
		}
		return Head{Branch: branch, Commit: ObjectID(lines[0])}, nil
	}
	branch, err := g.Text(ctx, "symbolic-ref", "--short", "HEAD")
	return Head{Branch: branch}, err
}

// Head is Git.Head, and starts no git on a branch that has a file of its own.
func (r *Repo) Head(ctx context.Context) (Head, error) {
	content, _ := os.ReadFile(filepath.Join(r.GitDir, "HEAD")) // git knows the other places
	if branch, ok := strings.CutPrefix(strings.TrimSpace(string(content)), "ref: refs/heads/"); ok {
		if commit := r.looseBranch(BranchRef(branch)); commit != "" {
			return Head{Branch: branch, Commit: commit}, nil
		}
	}
	return r.Git.Head(ctx)
}

// Resolve returns the object that revision names, or "" if there is none.
func (g Git) Resolve(ctx context.Context, revision string) (ObjectID, error) {
	id, err := g.Object(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
	if SaidNo(err) {
		return "", nil
	}
	return id, err
}

// ReadRef returns the object that ref points at, or "" if there is no such ref.
func (g Git) ReadRef(ctx context.Context, ref RefName) (ObjectID, error) {
	return g.Resolve(ctx, ref.String())
}

// ReadRef is Git.ReadRef, and starts no git for a branch that has a file of its own, as one in use has.
func (r *Repo) ReadRef(ctx context.Context, ref RefName) (ObjectID, error) {
	if commit := r.looseBranch(ref); commit != "" {
		return commit, nil
	}
	return r.Git.ReadRef(ctx, ref)
}

// looseBranch returns what a branch's own file holds, or "" if git must be asked.
func (r *Repo) looseBranch(ref RefName) ObjectID {
	if !strings.HasPrefix(ref.String(), "refs/heads/") || !filepath.IsLocal(ref.String()) {
		return ""
	}
	content, _ := os.ReadFile(filepath.Join(r.CommonDir, ref.String()))
	if id := strings.TrimSpace(string(content)); IsObjectID(id) {
		return ObjectID(id)
	}
	return ""
}

// HasCommit reports whether id is a commit in the repository.
func (g Git) HasCommit(ctx context.Context, id ObjectID) bool {
	found, _ := g.Resolve(ctx, id.String()+"^{commit}")
	return id != "" && found == id
}

// HasTree reports whether id is a tree in the repository.
func (g Git) HasTree(ctx context.Context, id ObjectID) bool {
	found, _ := g.Resolve(ctx, id.String()+"^{tree}")
	return id != "" && found == id
}

// Refs returns the refs that are named, or that lie below one that is.
func (g Git) Refs(ctx context.Context, names ...RefName) (Refs, error) {
	args := []string{"for-each-ref", "--format=%(refname) %(objectname)"}
	for _, name := range names {
		args = append(args, name.String())
	}
	lines, err := g.Lines(ctx, args...)
	refs := Refs{}
	for _, line := range lines {
		name, id, _ := strings.Cut(line, " ")
		refs[RefName(name)] = ObjectID(id)
	}
	return refs, err
}

// SetRefs points each ref at its object in one transaction. An empty id deletes the ref.
func (g Git) SetRefs(ctx context.Context, refs Refs) error {
	if len(refs) == 0 {
		return nil
	}
	var script strings.Builder
	for name, id := range refs {
		if id == "" {
			fmt.Fprintln(&script, "delete", name)
		} else {
			fmt.Fprintln(&script, "update", name, id)
		}
	}
	return g.AsOmh().Input(script.String()).Run(ctx, "update-ref", "--stdin")
}

// MoveRef points ref at id, but only if it still is at old. An empty old means that it must not exist.
func (g Git) MoveRef(ctx context.Context, ref RefName, id, old ObjectID, reason string) error {
	return g.AsOmh().Run(ctx, "update-ref", "-m", "omh: "+reason, ref.String(), id.String(), old.String())
}

// DeleteRef deletes ref, but only if it still is at old.
func (g Git) DeleteRef(ctx context.Context, ref RefName, old ObjectID) error {
	return g.Run(ctx, "update-ref", "-d", ref.String(), old.String())
}

// IsAncestor reports whether descendant contains ancestor.
func (g Git) IsAncestor(ctx context.Context, ancestor, descendant ObjectID) (bool, error) {
	if ancestor == descendant {
		return true, nil
	}
	err := g.Run(ctx, "merge-base", "--is-ancestor", ancestor.String(), descendant.String())
	if SaidNo(err) {
		return false, nil
	}
	return err == nil, err
}

// MergeBase returns the latest commit that first shares with any of the others, or "" if there is none.
func (g Git) MergeBase(ctx context.Context, first ObjectID, others ...ObjectID) (ObjectID, error) {
	args := []string{"merge-base", first.String()}
	for _, other := range others {
		args = append(args, other.String())
	}
	base, err := g.Object(ctx, args...)
	if SaidNo(err) {
		return "", nil
	}
	return base, err
}

// Branches are a repository's branches, remote-tracking branches and tags.
type Branches struct {
	Refs Refs
	// Symbolic holds the target of each symbolic ref, such as origin/HEAD. Those are not in Refs.
	Symbolic map[RefName]RefName
}

// Branches reads them all at once.
func (g Git) Branches(ctx context.Context) (Branches, error) {
	lines, err := g.Lines(ctx,
		"for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/heads", "refs/remotes", "refs/tags")
	all := Branches{Refs: Refs{}, Symbolic: map[RefName]RefName{}}
	for _, line := range lines {
		if fields := strings.Fields(line); len(fields) == 3 {
			all.Symbolic[RefName(fields[0])] = RefName(fields[2])
		} else if len(fields) == 2 {
			all.Refs[RefName(fields[0])] = ObjectID(fields[1])
		}
	}
	return all, err
}
