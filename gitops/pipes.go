package gitops

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
)

// watchForPipes ends the returned context if git is slow and dir holds a named pipe
// where git looks for a file. git opens such a file without a look, and waits for a writer.
// Searching first would cost as much as the call itself, so the search waits for a slow one.
func watchForPipes(parent context.Context, dir string) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		for wait := time.Second; ; wait *= 2 {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
			}
			if pipe := findPipe(ctx, dir); pipe != "" {
				cancel(notice.Errorf("git can't read the worktree, since this is a named pipe").At(pipe, 0).
					Hinting("%s", notice.Command("rm", pipe)))
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func findPipe(ctx context.Context, dir string) (pipe string) {
	readByGit := []string{".gitignore", ".gitattributes", ".gitmodules", "HEAD", "commondir", "packed-refs", "config"}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type().IsRegular() || entry.IsDir() {
			return ctx.Err()
		}
		if slices.Contains(readByGit, entry.Name()) || strings.Contains(path[len(dir):], "/.git/") {
			// A link to a pipe or a device is no better than the thing itself.
			if info, err := os.Stat(path); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeDevice) != 0 {
				pipe = path
				return fs.SkipAll
			}
		}
		return nil
	})
	return pipe
}
