package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
)

// lent is the copies of the host's refs that the pod was last given.
type lent struct {
	Version int         `json:"version"`
	Refs    gitops.Refs `json:"refs"`
}

func (s *Session) lentFile() string { return s.StatePath("lent.json") }

// lentRefs takes a file that it can't read for none. Every ref in the pod then counts as the agent's, and stays.
func (s *Session) lentRefs() lent {
	var last lent
	content, _ := os.ReadFile(s.lentFile())
	if json.Unmarshal(content, &last) != nil || last.Version != 1 {
		last = lent{Refs: gitops.Refs{}}
		if s.PodBase != "" {
			last.Refs[gitops.BranchRef(s.BaseBranch)] = s.PodBase
		}
	}
	return last
}

func isTag(name gitops.RefName) bool { return strings.HasPrefix(name.String(), "refs/tags/") }

// tips are the commits of the lent branches.
func (l lent) tips() []gitops.ObjectID {
	var tips []gitops.ObjectID
	for name, id := range l.Refs {
		if !isTag(name) {
			tips = append(tips, id)
		}
	}
	slices.Sort(tips)
	return slices.Compact(tips)
}

// lend gives the pod copies of the base and default branches, their remote-tracking refs and the tags, so that
// `git describe` and `git log main..HEAD` work. Nothing that the agent does to a copy reaches the host.
// A copy that the agent has committed on is its own from then on, and is left where it is.
func (s *Session) lend(ctx context.Context, config gitops.Config, host gitops.Branches) error {
	dir := s.PodGit()
	last, wanted := s.lentRefs(), s.toLend(config, host)
	inPod, packed := podRefs(dir), packedRefs(dir)
	changed := false
	for name, id := range last.Refs {
		if wanted[name] == "" && inPod[name] == id {
			delete(packed, name)
			changed = true
			_ = dir.Remove(name.String()) // it is packed, unless the agent has moved it away and back
		}
	}
	checkedOut, _ := dir.Read("HEAD", 1024)
	for name, id := range wanted {
		current := inPod[name]
		if current == id {
			continue
		}
		isAgents := current != "" && current != last.Refs[name] && !s.imported(ctx, current)
		if isAgents || string(checkedOut) == "ref: "+name.String()+"\n" {
			wanted[name] = cmp.Or(last.Refs[name], id)
			continue
		}
		packed[name], changed = id, true
		if current != "" {
			_ = dir.Remove(name.String())
		}
	}
	if !changed && maps.Equal(wanted, last.Refs) {
		return nil
	}
	if err := s.pinLent(ctx, last.Refs, wanted); err != nil {
		return err
	}
	err := errors.Join(writePackedRefs(dir, packed), s.lendShallow())
	for name, target := range host.Symbolic {
		if wanted[target] != "" && strings.HasPrefix(name.String(), "refs/remotes/") {
			err = errors.Join(err, dir.Write(name.String(), []byte("ref: "+target+"\n"), 0o644))
		}
	}
	if err != nil {
		return fmt.Errorf("give the pod your branches and tags: %w", err)
	}
	return atomicfile.WriteJSON(s.lentFile(), lent{Version: 1, Refs: wanted}, 0o600)
}

// imported reports whether the session's branch holds a commit of the pod's.
func (s *Session) imported(ctx context.Context, commit gitops.ObjectID) bool {
	held, _ := s.Store.Repo.IsAncestor(ctx, commit, s.HostTip)
	return held
}

// toLend picks the refs that the pod is to have.
func (s *Session) toLend(config gitops.Config, host gitops.Branches) gitops.Refs {
	names := []string{s.BaseBranch, "main", "master", config["init.defaultbranch"]}
	remotes := slices.Sorted(maps.Keys(config.Subsections("remote", "url")))
	wanted := gitops.Refs{}
	for _, remote := range remotes {
		prefix := "refs/remotes/" + remote + "/"
		head := host.Symbolic[gitops.RefName(prefix+"HEAD")]
		if name, ok := strings.CutPrefix(head.String(), prefix); ok {
			names = append(names, name)
			// A clone of one branch has no local copy of the default one.
			if remote == "origin" {
				wanted[gitops.BranchRef(name)] = host.Refs[head]
			}
		}
	}
	lendIfThere := func(ref gitops.RefName) {
		if id := host.Refs[ref]; id != "" {
			wanted[ref] = id
		}
	}
	for _, name := range names {
		lendIfThere(gitops.BranchRef(name))
		upstream := strings.TrimPrefix(config["branch."+name+".merge"], "refs/heads/")
		for _, remote := range remotes {
			lendIfThere(gitops.RefName("refs/remotes/" + remote + "/" + name))
			lendIfThere(gitops.RefName("refs/remotes/" + remote + "/" + upstream))
		}
	}
	for name, id := range host.Refs {
		if isTag(name) {
			wanted[name] = id
		}
	}
	delete(wanted, s.branchRef())
	maps.DeleteFunc(wanted, func(_ gitops.RefName, id gitops.ObjectID) bool { return id == "" })
	return wanted
}

// pinLent keeps every tip that the pod has been lent from git gc, since the agent may have built on it.
// The base commit has a ref of its own.
func (s *Session) pinLent(ctx context.Context, last, wanted gitops.Refs) error {
	pins := gitops.Refs{}
	for name, id := range wanted {
		old := last[name]
		if isTag(name) || id == old || old == "" && id == s.BaseCommit {
			continue
		}
		if old != "" && s.Store.Repo.HasCommit(ctx, old) {
			if err := s.keepUnlessIn(ctx, old, id); err != nil {
				return err
			}
		}
		pins[s.Ref("lent/"+strings.ReplaceAll(name.String(), "/", "%"))] = id
	}
	return s.Store.Repo.SetRefs(ctx, pins)
}

// lendShallow tells the pod where history ends, which a fetch into a shallow clone can change.
func (s *Session) lendShallow() error {
	content, err := os.ReadFile(filepath.Join(s.Store.Repo.CommonDir, "shallow"))
	if err != nil {
		return s.PodGit().Remove("shallow")
	}
	return s.PodGit().Write("shallow", content, 0o644)
}
