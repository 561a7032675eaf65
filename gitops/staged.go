package gitops

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice/trace"
)

// A StagedFile is a file as the next commit will hold it.
type StagedFile struct {
	Path string
	Blob
	// TooLarge says that Content was left unread.
	TooLarge bool
}

// Staged returns the files at or below paths that the next commit will hold.
// `git commit -a` and `git commit PATH` build that in an index of their own,
// and tell their hooks of it through GIT_INDEX_FILE.
func (r *Repo) Staged(ctx context.Context, paths ...string) ([]StagedFile, error) {
	git := r.Git
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		if !filepath.IsAbs(index) {
			index = filepath.Join(r.Root, index)
		}
		git = git.Env("GIT_INDEX_FILE=" + index)
	}
	list := []string{"--literal-pathspecs", "ls-files", "--stage", "-z", "--"}
	entries, err := git.Fields(ctx, append(list, paths...)...)
	if err != nil {
		return nil, err
	}
	var files []StagedFile
	var ids strings.Builder
	for _, entry := range entries {
		head, path, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(head) // mode, id, stage
		if fields[0] != gitlinkMode && fields[2] == "0" {
			files = append(files, StagedFile{Path: path, Blob: Blob{Link: fields[0] == linkMode}})
			ids.WriteString(fields[1] + "\n")
		}
	}
	if files == nil {
		return nil, nil
	}
	if err := readBatch(ctx, git.Input(ids.String()), files); err != nil {
		return nil, fmt.Errorf("read the index: %w", err)
	}
	return withoutIntentToAdd(ctx, git, files)
}

func readBatch(ctx context.Context, git Git, files []StagedFile) error {
	defer trace.Start(ctx, "git", "cat-file --batch")()
	cmd := git.Command(ctx, "cat-file", "--batch", "--buffer")
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	batch := bufio.NewReader(pipe)
	for i := 0; i < len(files) && err == nil; i++ {
		var id, kind string
		var size int
		if _, err = fmt.Fscanln(batch, &id, &kind, &size); err != nil {
			break
		}
		files[i].TooLarge = size > textfile.MaxSize
		if !files[i].TooLarge {
			files[i].Content = make([]byte, size)
			_, err = io.ReadFull(batch, files[i].Content)
		}
		if err == nil {
			_, err = batch.Discard(size - len(files[i].Content) + len("\n"))
		}
	}
	return errors.Join(err, pipe.Close(), cmd.Wait())
}

// withoutIntentToAdd drops what `git add -N` listed.
// The index shows it as an empty file, and the commit won't hold it.
func withoutIntentToAdd(ctx context.Context, git Git, files []StagedFile) ([]StagedFile, error) {
	kept := files[:0]
	for _, file := range files {
		if len(file.Content) == 0 && !file.TooLarge {
			status, err := git.Text(ctx, "--literal-pathspecs", "--no-optional-locks",
				"status", "--porcelain", "--", file.Path)
			if err != nil {
				return nil, err
			}
			if strings.HasPrefix(status, " A") {
				continue
			}
		}
		kept = append(kept, file)
	}
	return kept, nil
}
