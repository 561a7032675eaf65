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

// A BlobReader reads the files of one commit. It knows the top folder, so a file that is absent there costs no git.
type BlobReader struct {
	git    Git
	commit ObjectID
	top    []string
}

// Blobs returns a reader of commit's files.
func (g Git) Blobs(ctx context.Context, commit ObjectID) (reader BlobReader, err error) {
	reader = BlobReader{git: g, commit: commit}
	reader.top, err = reader.list(ctx, ".")
	return reader, err
}

// Read returns a file of up to textfile.MaxSize, or fs.ErrNotExist.
func (r BlobReader) Read(ctx context.Context, file string) (Blob, error) {
	entries := r.top
	if folder := path.Dir(file); folder != "." {
		var err error
		if entries, err = r.list(ctx, folder); err != nil {
			return Blob{}, err
		}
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
	return r.git.Fields(ctx, "ls-tree", "-z", "--full-tree", r.commit.String(), "--", folder+"/")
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
