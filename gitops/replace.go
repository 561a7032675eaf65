package gitops

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Replacement takes a worktree's files from one tree to another, in a way that
// loses no edit and can be reversed after a kill. git's own checkout can do neither,
// and runs filters from a worktree that is half changed.
//
// It works in a staging folder on the worktree's file system:
//
//	new/PATH     each file as it is to be, written before the worktree is touched
//	old/N/PATH   whatever was at PATH, moved aside and never overwritten
//	plan.json    a fingerprint of each file before and after
//
// From then on every step is one rename, and needs no git.
type Replacement struct {
	Version int `json:"version"`
	// Dir is the worktree.
	Dir   string         `json:"dir"`
	Files []replacedFile `json:"files"`

	staging string
}

// A replacedFile has the fingerprint of a path before and after. An empty one means no file.
type replacedFile struct {
	// Path is in bytes, since JSON would alter a name that isn't UTF-8.
	Path      []byte `json:"path"`
	Old       string `json:"old,omitempty"`
	New       string `json:"new,omitempty"`
	Submodule bool   `json:"submodule,omitempty"`
}

const planFile = "plan.json"

// A BlockedError lists the files that a replacement would destroy.
type BlockedError struct {
	// Edited differ from the tree that the replacement starts from, and Untracked are not in it.
	Edited, Untracked []string
}

func (e *BlockedError) Error() string {
	return "these files would be replaced, and no commit holds them: " +
		notice.Some(slices.Concat(e.Edited, e.Untracked), 10)
}

// PrepareReplacement writes the files that differ between from and to into staging, and
// changes nothing in the worktree. If a file is in the way it returns a *BlockedError.
func (w Worktree) PrepareReplacement(ctx context.Context, staging string, from, to ObjectID) (*Replacement, error) {
	r := &Replacement{Version: 1, Dir: w.Dir, staging: staging}
	differences, err := w.Differences(ctx, from, to)
	if err != nil {
		return nil, err
	}
	// The fingerprints come before git's look at the files, so an edit at any moment shows in one or the other.
	for _, d := range differences {
		old, err := fingerprint(w.Dir, d.Old.Path)
		if err != nil {
			return nil, err
		}
		r.Files = append(r.Files, replacedFile{Path: []byte(d.Old.Path), Old: old, Submodule: d.New.IsSubmodule()})
	}
	git, discard, err := w.newIndex(ctx, from)
	if err != nil {
		return nil, err
	}
	defer discard()
	if err := r.refuseLosses(ctx, git, from, differences); err != nil {
		return nil, err
	}
	if err := r.writeNew(ctx, git, from, to, differences); err != nil {
		return nil, err
	}
	return r, atomicfile.WriteJSON(filepath.Join(staging, planFile), r, 0o600)
}

// refuseLosses compares what is on disk with from, which git's index holds.
func (r *Replacement) refuseLosses(ctx context.Context, git Git, from ObjectID, differences []Difference) error {
	var blocked BlockedError
	var tracked []string
	leaving := map[string]bool{}
	for i, d := range differences {
		if d.Old.ID != "" && r.Files[i].Old != "" {
			tracked = append(tracked, d.Old.Path)
			leaving[d.Old.Path] = true
		}
	}
	for _, d := range differences {
		if d.New.ID != "" && (!d.Old.IsSubmodule() || !d.New.IsSubmodule()) {
			blocked.Untracked = append(blocked.Untracked, r.inTheWay(d.New.Path, leaving)...)
		}
	}
	blocked.Untracked = slices.Compact(blocked.Untracked)
	if tracked != nil {
		rehash := git.Config("core.safecrlf=false").Paths(tracked)
		if err := rehash.Run(ctx, "update-index", "--info-only", "--remove", "-z", "--stdin"); err != nil {
			return err
		}
		edited, err := git.StagedSince(ctx, from)
		if err != nil {
			return err
		}
		blocked.Edited = PathsOf(edited)
	}
	if blocked.Edited != nil || blocked.Untracked != nil {
		return &blocked
	}
	return nil
}

// inTheWay lists the files at path, above it or below it, apart from those that are leaving anyway.
func (r *Replacement) inTheWay(path string, leaving map[string]bool) []string {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if holdsFile(r.Dir, dir) {
			path = dir
		}
	}
	var found []string
	_ = filepath.WalkDir(filepath.Join(r.Dir, path), func(full string, _ fs.DirEntry, err error) error {
		name := strings.TrimPrefix(full, r.Dir+"/")
		if err == nil && holdsFile(r.Dir, name) && !leaving[name] {
			found = append(found, name)
		}
		return nil
	})
	return found
}

// writeNew has git switch an empty worktree from one tree to the other, which writes only what differs.
func (r *Replacement) writeNew(ctx context.Context, git Git, from, to ObjectID, differences []Difference) error {
	dir := r.path("new")
	if err := errors.Join(r.Discard(), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	git = git.Env("GIT_WORK_TREE=" + dir)
	git.dir, git.watched = dir, ""
	if err := git.Run(ctx, "read-tree", "-m", "-u", from.String(), to.String()); err != nil {
		return err
	}
	// A sparse checkout leaves out what is outside its patterns, but a file that is on disk must follow.
	var outside []string
	for i, d := range differences {
		if r.Files[i].Old != "" && d.New.ID != "" && !d.New.IsSubmodule() && !holdsFile(dir, d.New.Path) {
			outside = append(outside, d.New.Path)
		}
	}
	if outside != nil {
		err := git.Paths(outside).Run(ctx, "checkout-index", "--ignore-skip-worktree-bits", "-z", "--stdin")
		if err != nil {
			return err
		}
	}
	for i, d := range differences {
		var err error
		if r.Files[i].New, err = fingerprint(dir, d.New.Path); err != nil {
			return err
		}
		r.Files[i].Submodule = r.Files[i].Submodule && HoldsFolder(dir, d.New.Path)
	}
	return nil
}

// OpenReplacement returns the replacement in staging. One that was never fully prepared has no files.
func OpenReplacement(staging string) (*Replacement, error) {
	r := &Replacement{staging: staging}
	content, err := os.ReadFile(r.path(planFile))
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err == nil {
		err = json.Unmarshal(content, r)
	}
	if err != nil {
		return nil, fmt.Errorf("read the plan of an interrupted command: %w", err)
	}
	return r, nil
}

// Discard deletes the staging folder. Call StoreEdits first if the replacement has been applied.
func (r *Replacement) Discard() error {
	// Without its plan, a folder that is half deleted is never taken for one that is half applied.
	if err := os.Remove(r.path(planFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return agentdir.Dir(r.staging).RemoveAll()
}

func (r *Replacement) path(elem ...string) string {
	return filepath.Join(append([]string{r.staging}, elem...)...)
}

// fingerprint identifies the bytes and the kind of the file at path in dir. It is empty if there is none.
func fingerprint(dir, path string) (string, error) {
	if !holdsFile(dir, path) {
		return "", nil
	}
	full := filepath.Join(dir, path)
	if target, err := os.Readlink(full); err == nil {
		return fmt.Sprintf("link %x", sha256.Sum256([]byte(target))), nil
	}
	file, err := os.OpenFile(full, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%o %x", info.Mode()&0o100, hash.Sum(nil)), err
}
