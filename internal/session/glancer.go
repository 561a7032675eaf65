package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
)

// A Glancer sums up many sessions of one repository. It keeps each result with a stamp of all that
// went into it, so that a session in which nothing has changed since costs no call to git.
type Glancer struct {
	branches gitops.Refs
	// shared stamps what counts for every session: git's configuration, ignore rules and hooks.
	shared string
}

const glanceFile = "glance.json"

type keptGlance struct {
	Version int `json:"version"`
	// Files stamps the worktree without the Ignored folders, and Git the rest.
	Files   string   `json:"files"`
	Git     string   `json:"git"`
	Ignored []string `json:"ignored"`
	Changes Changes  `json:"changes"`
}

// Glancer reads what the repository's sessions have in common, as it is now.
func (st *Store) Glancer(ctx context.Context) (*Glancer, error) {
	g := &Glancer{}
	var config gitops.Config
	var group errgroup.Group
	group.Go(func() (err error) {
		g.branches, err = st.Repo.Refs(ctx, "refs/heads")
		return err
	})
	group.Go(func() (err error) {
		config, err = st.Config(ctx)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	shared := newStamp()
	shared.text(fmt.Sprint(config))
	own := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(st.Home.User, ".config")), "git")
	for _, file := range []string{
		st.Home.Expand(cmp.Or(config["core.excludesfile"], filepath.Join(own, "ignore"))),
		st.Home.Expand(cmp.Or(config["core.attributesfile"], filepath.Join(own, "attributes"))),
		filepath.Join(st.Repo.CommonDir, "shallow"),
		filepath.Join(st.Repo.Root, ".gitattributes"),
	} {
		target, _ := filepath.EvalSymlinks(file)
		shared.files(target)
	}
	shared.tree(filepath.Join(st.Repo.CommonDir, "info"), nil)
	shared.tree(filepath.Join(st.Repo.CommonDir, "hooks"), nil)
	if hooks := projectHooksPath(config); hooks != "" && hooks != "." {
		shared.tree(filepath.Join(st.Repo.Root, hooks), nil)
	}
	g.shared = shared.sum()
	return g, nil
}

// Glance is OpenToRead and then the session's own Glance, unless the last result still holds.
func (g *Glancer) Glance(ctx context.Context, s *Session, patience time.Duration) (Changes, error) {
	var kept keptGlance
	content, err := os.ReadFile(s.StatePath(glanceFile))
	if err != nil || json.Unmarshal(content, &kept) != nil || kept.Version != 1 || s.IsAway() {
		return g.measure(ctx, s, patience)
	}
	if kept.Git != g.gitStamp(s, g.branches[s.branchRef()]) || kept.Files != s.filesStamp(kept.Ignored).sum() {
		return g.measure(ctx, s, patience)
	}
	s.tellKeptNotices()
	return kept.Changes, nil
}

func (g *Glancer) measure(ctx context.Context, s *Session, patience time.Duration) (Changes, error) {
	began := time.Now()
	unlock, err := s.OpenToRead(ctx, patience)
	if err != nil {
		return Changes{}, err
	}
	defer unlock()
	kept := keptGlance{Version: 1}
	kept.Changes, err = s.measure(ctx, func(ctx context.Context) (Files, error) {
		files, err := s.glance(ctx)
		kept.Ignored = slices.Sorted(slices.Values(files.Ignored))
		return files, err
	})
	// With no base branch, the measure is the checkout's HEAD. What stays in the pod is named each time.
	if err != nil || g.branches[gitops.BranchRef(s.BaseBranch)] == "" || s.unimported != nil {
		return kept.Changes, err
	}
	files := s.filesStamp(kept.Ignored)
	if files.settledBy(began) {
		kept.Files, kept.Git = files.sum(), g.gitStamp(s, kept.Changes.Tip)
		content, _ := json.Marshal(kept)                                  // plain data always encodes
		_ = agentdir.Dir(s.StatePath()).Write(glanceFile, content, 0o600) // without it, the next one measures again
	}
	return kept.Changes, nil
}

// filesStamp covers what the agent writes: the worktree, and where git in the pod stands.
func (s *Session) filesStamp(ignored []string) *stamp {
	files, podGit := newStamp(), string(s.PodGit())
	files.tree(s.Dir(), ignored)
	files.tree(filepath.Join(podGit, "refs", "heads"), nil)
	for _, name := range []string{"HEAD", "packed-refs", "MERGE_HEAD", "rebase-merge", "rebase-apply"} {
		files.files(filepath.Join(podGit, name))
	}
	return files
}

// gitStamp covers the record and the host's git, both of which a glance may itself write to.
func (g *Glancer) gitStamp(s *Session, tip gitops.ObjectID) string {
	git := newStamp()
	record, _ := json.Marshal(s.Record) // plain data always encodes
	git.text(g.shared, string(record), tip.String(), g.branches[gitops.BranchRef(s.BaseBranch)].String())
	for _, name := range []string{"HEAD", "index", "MERGE_HEAD", "gitdir", "reftable"} {
		git.files(filepath.Join(s.GitDir, name))
	}
	return git.sum()
}
