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

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
)

// maxPackSize is the most that one import may bring in.
const maxPackSize = 2 << 30

// ImportObjects brings in what wants reach, and haves don't, from the object folder
// of a git directory that an agent wrote. gitDir is a name in parent, which is omh's, and which the caller has locked.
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
	defer trace.Start(ctx, "git", "pack-objects")()
	var complaint bytes.Buffer
	pack := r.Env("GIT_ALTERNATE_OBJECT_DIRECTORIES="+strconv.Quote(quarantine)).Input(revisions).
		Command(ctx, "pack-objects", "--revs", "--thin", "--stdout", "--quiet", "--no-use-bitmap-index", "--missing=allow-promisor")
	pack.Stderr = &complaint
	stream, err := pack.StdoutPipe()
	if err != nil {
		return err
	}
	if err := pack.Start(); err != nil {
		return err
	}
	err = r.Reading(stream).Run(ctx, "index-pack", "--stdin", "--strict", "--fix-thin", fmt.Sprint("--max-input-size=", maxPackSize))
	_ = stream.Close()
	if pack.Wait() != nil && complaint.Len() > 0 {
		err = errors.New(strings.TrimSpace(complaint.String()))
	}
	if err == nil {
		err = r.Input(revisions).Run(ctx, "rev-list", "--objects", "--quiet", "--missing=allow-promisor", "--stdin")
	}
	if err != nil {
		return notice.Errorf("%w: %w", ErrUnsound, err)
	}
	return nil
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
