package compose

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// The places in a repository that omh reads.
const (
	RepoDir      = ".omh"
	RepoHooksDir = ".omh/hooks"
)

// RepoFiles is a repository's .omh folder, on disk or in the index.
type RepoFiles interface {
	// List returns the names in a folder, or none if it is absent.
	List(dir string) ([]string, error)
	// Read returns a file as clean text. It never follows a link out of the repository.
	Read(file string) (string, error)
}

// OnDisk reads the files of the checkout or worktree whose top is the given folder.
type OnDisk string

// List implements RepoFiles.
func (d OnDisk) List(dir string) ([]string, error) {
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", dir, err)
	}
	defer root.Close()
	folder, err := root.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NONBLOCK, 0)
	entries, err := listOpened(folder, err, dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, explainEscape(err, dir)
}

// Read implements RepoFiles.
func (d OnDisk) Read(file string) (string, error) {
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return "", fmt.Errorf("read %s: %w", file, err)
	}
	defer root.Close()
	raw, err := textfile.ReadRawIn(root, file, file)
	if err != nil {
		return "", explainEscape(err, file)
	}
	return textfile.Decode(raw, file)
}

// ErrLeavesRepository is the cause when a file is a symlink to somewhere outside.
var ErrLeavesRepository = errors.New("a link that leaves the repository")

func leaves(file string) error {
	return notice.Errorf("%w", ErrLeavesRepository).At(file, 0).
		Hinting("replace the link with a copy of what it points at")
}

// explainEscape matches on text because os.Root doesn't export this error.
func explainEscape(err error, file string) error {
	if err != nil && strings.Contains(err.Error(), "path escapes from parent") {
		return leaves(file)
	}
	return err
}

// InIndex reads files as the next commit will hold them.
type InIndex struct {
	files []gitops.StagedFile
	fetch func(path string) ([]gitops.StagedFile, error)
}

// ReadIndex fetches the staged .omh folder.
func ReadIndex(ctx context.Context, repo *gitops.Repo) (*InIndex, error) {
	index := &InIndex{fetch: func(path string) ([]gitops.StagedFile, error) { return repo.Staged(ctx, path) }}
	var err error
	index.files, err = index.fetch(RepoDir)
	return index, err
}

// List implements RepoFiles.
func (x *InIndex) List(dir string) ([]string, error) {
	dir, err := x.follow(dir)
	var names []string
	for _, file := range x.files {
		if rest, ok := strings.CutPrefix(file.Path, dir+"/"); ok {
			name, _, _ := strings.Cut(rest, "/")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) > textfile.MaxEntries {
		return nil, tooMany(dir)
	}
	return names, err
}

// Read implements RepoFiles.
func (x *InIndex) Read(file string) (string, error) {
	target, err := x.follow(file)
	at := slices.IndexFunc(x.files, func(f gitops.StagedFile) bool { return f.Path == target })
	switch {
	case err != nil:
		return "", err
	case at < 0:
		return "", notice.Errorf("%w", fs.ErrNotExist).At(file, 0).Hinting("stage it, or what it links to")
	case x.files[at].TooLarge:
		return "", textfile.CheckSize(textfile.MaxSize+1, file)
	}
	return textfile.Decode(x.files[at].Content, file)
}

// follow resolves the links along name, fetching what they point at.
func (x *InIndex) follow(name string) (string, error) {
	resolved := name
	for range maxLinks {
		at := slices.IndexFunc(x.files, func(f gitops.StagedFile) bool {
			return f.Link && strings.HasPrefix(resolved+"/", f.Path+"/")
		})
		if at < 0 {
			return resolved, nil
		}
		link := x.files[at]
		target, inside := linkTarget(link.Path, string(link.Content))
		if !inside {
			return "", leaves(name)
		}
		more, err := x.fetch(target)
		if err != nil {
			return "", err
		}
		x.files, resolved = append(x.files, more...), target+strings.TrimPrefix(resolved, link.Path)
	}
	return "", notice.Errorf("%w", syscall.ELOOP).At(name, 0).Hinting("replace the link with a file")
}

const maxLinks = 8

// linkTarget returns the path, from the top of the repository, that a link points at.
func linkTarget(link, target string) (resolved string, inside bool) {
	resolved = path.Join(path.Dir(link), target)
	return resolved, !path.IsAbs(target) && fs.ValidPath(resolved)
}
