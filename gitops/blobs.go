package gitops

import (
	"context"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/internal/file/textfile"
)

// The modes of tree entries that are not plain files.
const (
	linkMode    = "120000"
	gitlinkMode = "160000"
)

// A Blob is a file as a commit or the index holds it.
type Blob struct {
	Content []byte
	// Link says that the file is a symlink, and Content its target.
	Link bool
}

// A BlobReader reads the files of one commit. It lists each folder once, so asking
// for a second file that is absent starts no git.
type BlobReader struct {
	git     Git
	commit  ObjectID
	folders map[string][]string
}

// Blobs returns a reader of commit's files.
func (g Git) Blobs(commit ObjectID) BlobReader {
	return BlobReader{git: g, commit: commit, folders: map[string][]string{}}
}

// Read returns a file of up to textfile.MaxSize, or fs.ErrNotExist.
func (r BlobReader) Read(ctx context.Context, file string) (Blob, error) {
	entries, err := r.list(ctx, path.Dir(file))
	if err != nil {
		return Blob{}, err
	}
	for _, entry := range entries {
		head, name, _ := strings.Cut(entry, "\t")
		facts := strings.Fields(head) // mode, type, id
		if name == file && facts[1] == "blob" {
			content, err := r.content(ctx, facts[2], file)
			return Blob{Content: content, Link: facts[0] == linkMode}, err
		}
	}
	return Blob{}, fs.ErrNotExist
}

// list leaves the sizes out, since a partial clone would fetch every file to tell them.
func (r BlobReader) list(ctx context.Context, folder string) ([]string, error) {
	if entries, listed := r.folders[folder]; listed {
		return entries, nil
	}
	entries, err := r.git.Fields(ctx, "ls-tree", "-z", "--full-tree", r.commit.String(), "--", folder+"/")
	if err == nil {
		r.folders[folder] = entries
	}
	return entries, err
}

func (r BlobReader) content(ctx context.Context, id, file string) ([]byte, error) {
	answer, err := r.git.Text(ctx, "cat-file", "-s", id)
	if err != nil {
		return nil, err
	}
	size, err := strconv.ParseInt(answer, 10, 64)
	if err != nil {
		return nil, err
	}
	if err := textfile.CheckSize(size, file); err != nil {
		return nil, err
	}
	return r.git.Bytes(ctx, "cat-file", "blob", id)
}
