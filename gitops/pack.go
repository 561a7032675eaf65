package gitops

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/internal/notice/trace"
)

// maxPackSize is the most that one import may bring in.
const maxPackSize = 2 << 30

// ImportObjects brings in what wants reach, and haves don't, from the object folder
// of a git directory that an agent wrote. gitDir is a name in parent, which is
// omh's, and which the caller has locked.
//
// git never opens that directory, so its configuration, hooks and alternates
// count for nothing and no pod need run. Its object files are linked into a
// quarantine, packed from there, and checked strictly on the way in.
func (r *Repo) ImportObjects(ctx context.Context, parent, gitDir string, wants, haves []ObjectID) error {
	quarantine := filepath.Join(parent, "quarantine")
	if err := errors.Join(os.RemoveAll(quarantine), os.Mkdir(quarantine, 0o700)); err != nil {
		return err
	}
	defer os.RemoveAll(quarantine)
	if err := linkObjects(parent, path.Join(gitDir, "objects"), filepath.Base(quarantine)); err != nil {
		return err
	}
	revisions := oneEachLine(wants)
	for _, have := range haves {
		revisions += fmt.Sprintf("^%s\n^%[1]s^{tree}\n", have)
	}
	// git's own words tell bad objects from a bad moment, so they must not be translated.
	git := r.Env("LANGUAGE=C")
	err := git.copyObjects(ctx, quarantine, revisions)
	if err == nil {
		err = git.Input(revisions).Run(ctx, "rev-list", "--objects", "--quiet", "--missing=allow-promisor", "--stdin")
	}
	if failed, ok := errors.AsType[*Error](err); ok && failed.blamesObjects() {
		return fmt.Errorf("%w: %w", ErrUnsound, err)
	}
	return err
}

// copyObjects pipes a pack of the revisions, made with the quarantine's help, through git's strict checks.
func (g Git) copyObjects(ctx context.Context, quarantine, revisions string) error {
	defer trace.Start(ctx, "git", "pack-objects")()
	var complaint bytes.Buffer
	pack := g.Env("GIT_ALTERNATE_OBJECT_DIRECTORIES="+strconv.Quote(quarantine)).Input(revisions).Command(ctx,
		"pack-objects", "--revs", "--thin", "--stdout", "--quiet", "--no-use-bitmap-index", "--missing=allow-promisor")
	pack.Stderr = &complaint
	stream, err := pack.StdoutPipe()
	if err != nil {
		return err
	}
	if err := pack.Start(); err != nil {
		return err
	}
	limit := fmt.Sprint("--max-input-size=", maxPackSize)
	err = g.Reading(stream).Run(ctx, "index-pack", "--stdin", "--strict", "--fix-thin", limit)
	_ = stream.Close()
	if pack.Wait() == nil {
		return err
	}
	// Either side's failure makes the other fail too, and only the first says why.
	packing := &Error{
		Verb:   "pack-objects",
		Code:   pack.ProcessState.ExitCode(),
		Stderr: strings.TrimSpace(complaint.String()),
	}
	if err == nil || packing.blamesObjects() {
		return packing
	}
	return err
}

// blamesObjects reports whether git found fault with the objects themselves.
// Any other failure, such as a full disk or a kill, may pass, and says nothing of the commits.
func (e *Error) blamesObjects() bool {
	return e.says("fsck error", "exceeds maximum allowed size", "bad object", "bad tree", "bad revision", "corrupt",
		"missing blob", "unable to read", "Could not read", "did not receive expected", "Not all child objects",
		"COLLISION", "expected type", "hash mismatch")
}

// ErrUnsound is the cause when what an agent wrote fails git's checks.
var ErrUnsound = errors.New("git refuses them")

// linkObjects hard-links the loose objects and packs, and nothing that isn't a regular file.
func linkObjects(parent, objects, quarantine string) error {
	root, err := os.OpenRoot(parent)
	if err != nil {
		return err
	}
	defer root.Close()
	if info, err := root.Lstat(objects); err != nil || !info.IsDir() {
		return nil
	}
	return fs.WalkDir(root.FS(), objects, func(name string, entry fs.DirEntry, err error) error {
		relative := strings.TrimPrefix(name, objects)
		target := path.Join(quarantine, relative)
		switch {
		case err != nil || relative == "":
			return nil // a folder that a gc in the pod has just removed
		case entry.IsDir() && relative != "/pack" && len(relative) != len("/ab"):
			return fs.SkipDir
		case entry.IsDir():
			return root.Mkdir(target, 0o700)
		case !isObjectFile(relative) || root.Link(name, target) != nil:
			return nil
		}
		// The agent can swap the source at any moment, but not the link.
		if info, err := root.Lstat(target); err != nil || !info.Mode().IsRegular() {
			return root.Remove(target)
		}
		return nil
	})
}

func isObjectFile(relative string) bool {
	if strings.HasPrefix(relative, "/pack/") {
		return path.Ext(relative) == ".pack" || path.Ext(relative) == ".idx"
	}
	return IsObjectID(strings.ReplaceAll(relative, "/", ""))
}

// PackInto writes a pack in another object directory, of all that wants reach and haves don't.
// Objects that the repository lacks, as a partial clone does, are left out.
func (r *Repo) PackInto(ctx context.Context, objects string, wants, haves []ObjectID) error {
	var revisions strings.Builder
	for _, id := range wants {
		fmt.Fprintln(&revisions, id)
	}
	for _, id := range haves {
		fmt.Fprintln(&revisions, "^"+id)
	}
	listed, err := r.Input(revisions.String()).
		Bytes(ctx, "rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--stdin")
	if err != nil || len(listed) == 0 {
		return err
	}

	if err := os.MkdirAll(filepath.Join(objects, "pack"), 0o755); err != nil {
		return err
	}
	// git drafts a pack in its object directory, from which it can't move it to another file system.
	own := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(r.CommonDir, "objects"))
	git := r.Env("GIT_OBJECT_DIRECTORY="+objects, `GIT_ALTERNATE_OBJECT_DIRECTORIES="`+own+`"`)
	return git.Reading(bytes.NewReader(listed)).
		Run(ctx, "pack-objects", "--quiet", "--delta-base-offset", filepath.Join(objects, "pack", "pack"))
}
