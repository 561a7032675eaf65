package gitops

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/git-omh/git-omh/internal/file/textfile"
)

// A Blob is a file as a commit or the index holds it.
type Blob struct {
	Content []byte
	// Link says that the file is a symlink, and Content its target.
	Link bool
}

// A blobReader reads path at a commit. It returns fs.ErrNotExist only when it
// has read the tree and the path is not in it.
type blobReader interface {
	read(ctx context.Context, commit ObjectID, path string) (Blob, error)
}

// ReadBlob returns path at commit, up to textfile.MaxSize. go-git reads where
// it is right and quick, and the git program everywhere else.
func (r *Repo) ReadBlob(ctx context.Context, commit ObjectID, path string) (Blob, error) {
	if r.suitsGoGit() {
		blob, err := goGitReader{r.CommonDir}.read(ctx, commit, path)
		if err == nil || err == fs.ErrNotExist { //nolint:errorlint // a wrapped one is a missing object file
			return blob, err
		}
	}
	return programReader{r.Git}.read(ctx, commit, path)
}

// suitsGoGit rules out SHA-256, and large packs: go-git loads every pack index
// whole, which past this size costs more than starting git.
func (r *Repo) suitsGoGit() bool {
	const indexBudget = 256 << 10
	packs, _ := os.ReadDir(filepath.Join(r.CommonDir, "objects", "pack"))
	var size int64
	for _, pack := range packs {
		if info, err := pack.Info(); err == nil && strings.HasSuffix(pack.Name(), ".idx") {
			size += info.Size()
		}
	}
	return r.ObjectFormat == "sha1" && size <= indexBudget
}

// goGitReader opens the object store alone, so the repository's extensions and ref format don't matter.
type goGitReader struct{ commonDir string }

func (g goGitReader) read(_ context.Context, commit ObjectID, path string) (Blob, error) {
	store := filesystem.NewStorage(osfs.New(g.commonDir), cache.NewObjectLRUDefault())
	defer store.Close()
	found, err := object.GetCommit(store, plumbing.NewHash(commit.String()))
	if err != nil {
		return Blob{}, err
	}
	tree, err := found.Tree()
	if err != nil {
		return Blob{}, err
	}
	entry, err := tree.FindEntry(path)
	if errors.Is(err, object.ErrEntryNotFound) || err == nil && !entry.Mode.IsFile() {
		return Blob{}, fs.ErrNotExist
	} else if err != nil {
		return Blob{}, err
	}
	size, err := store.EncodedObjectSize(entry.Hash)
	if err = errors.Join(err, textfile.CheckSize(size, path)); err != nil {
		return Blob{}, err
	}
	file, err := tree.TreeEntryFile(entry)
	if err != nil {
		return Blob{}, err
	}
	reader, err := file.Reader()
	if err != nil {
		return Blob{}, err
	}
	defer reader.Close()
	content, err := io.ReadAll(reader)
	return Blob{Content: content, Link: entry.Mode == filemode.Symlink}, err
}

type programReader struct{ git Git }

func (p programReader) read(ctx context.Context, commit ObjectID, path string) (Blob, error) {
	listing, err := p.git.Text(ctx, "ls-tree", "-l", "--full-tree", commit.String(), "--", path)
	if err != nil {
		return Blob{}, err
	}
	fields := strings.Fields(listing) // mode, type, id, size, path
	if len(fields) < 5 || fields[1] != "blob" {
		return Blob{}, fs.ErrNotExist
	}
	size, _ := strconv.ParseInt(fields[3], 10, 64)
	if err := textfile.CheckSize(size, path); err != nil {
		return Blob{}, err
	}
	content, err := p.git.Bytes(ctx, "cat-file", "blob", fields[2])
	return Blob{Content: content, Link: fields[0] == linkMode}, err
}

// The modes of tree entries that are not plain files.
const (
	linkMode    = "120000"
	gitlinkMode = "160000"
)
