package gitops

import (
	"context"
	"crypto/rand"
	"strings"
)

// RemoteBranch returns where a remote has a branch now, or "" if it has none.
func (g Git) RemoteBranch(ctx context.Context, remote, branch string) (ObjectID, error) {
	ref := BranchRef(branch).String()
	lines, err := g.Lines(ctx, "ls-remote", "--", remote, ref)
	for _, line := range lines {
		if id, name, _ := strings.Cut(line, "\t"); name == ref { // a pattern also matches the end of a longer name
			return ObjectID(id), nil
		}
	}
	return "", err
}

// Fetch brings in one ref of a remote and returns its commit. It makes no ref, and leaves FETCH_HEAD alone.
func (g Git) Fetch(ctx context.Context, remote string, ref RefName) (ObjectID, error) {
	landing := RefName("refs/omh/fetching/" + rand.Text())
	err := g.Run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
		"--no-auto-gc", "--", remote, ref.String()+":"+landing.String())
	if err != nil {
		return "", err
	}
	commit, err := g.ReadRef(ctx, landing)
	if err != nil {
		return "", err
	}
	return commit, g.DeleteRef(ctx, landing, commit)
}
