package sources

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A tree is the files of a snapshot, whose contents are read when they are needed.
type tree struct {
	snapshot *snapshot
	name     string
	files    []treeFile
	byPath   map[string]treeFile
	// contents are by id, and size is their sum.
	contents map[string][]byte
	size     int64
}

func (s *snapshot) tree(ctx context.Context, source Source) (*tree, error) {
	files, err := s.files(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the files of the source %s: %w", source.Name, err)
	}
	t := &tree{snapshot: s, name: source.Name, files: files}
	t.byPath, t.contents = map[string]treeFile{}, map[string][]byte{}
	for _, file := range files {
		t.byPath[file.path] = file
	}
	return t, nil
}

// load reads the candidates' files with one run of git.
func (t *tree) load(ctx context.Context, candidates []candidate) error {
	var wanted []treeFile
	for _, c := range candidates {
		for _, file := range c.files {
			if _, loaded := t.contents[file.id]; !loaded {
				wanted, t.size, t.contents[file.id] = append(wanted, file), t.size+file.size, nil
			}
		}
	}
	if t.size > catalogue.MaxBytes || len(t.contents) > textfile.MaxEntries {
		return notice.Errorf("the source %s is past the limit of 128 MiB or 10,000 files", t.name).
			Hinting("take a part of it: git omh add URL PATH")
	}
	if wanted == nil {
		return nil
	}
	contents, err := t.snapshot.contents(ctx, wanted)
	maps.Copy(t.contents, contents)
	return err
}

// read returns nil unless there is a regular file of at most 1 MiB at name.
func (t *tree) read(ctx context.Context, name string) ([]byte, error) {
	file := t.byPath[name]
	if !file.isRegular() || file.size > textfile.MaxSize {
		return nil, nil
	}
	err := t.load(ctx, []candidate{{files: []treeFile{file}}})
	return t.contents[file.id], err
}

func (f treeFile) isRegular() bool { return strings.HasPrefix(f.mode, "100") }
