package sources

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
)

// A snapshot is one commit of a source, in a bare repository of its own. Nothing
// is checked out, so no filter runs and no name in it becomes a path.
type snapshot struct {
	git    gitops.Git
	dir    string
	commit string
}

// fetch gets a source at commit, or at its ref if commit is empty. top is the checkout that names it.
func fetch(ctx context.Context, source Source, commit, top string) (*snapshot, error) {
	address, err := source.address(top)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "omh-source-")
	if err != nil {
		return nil, fmt.Errorf("make a folder to fetch the source %s into: %w", source.Name, err)
	}
	s := &snapshot{dir: dir, git: gitops.At(dir).Config("gc.auto=0", "maintenance.auto=false").
		Env("GIT_DIR="+dir, "GIT_ALLOW_PROTOCOL="+transports, "GIT_NO_LAZY_FETCH=1")}
	if err = s.download(ctx, address, cmp.Or(commit, source.Ref, "HEAD")); err != nil {
		s.discard()
		hint := "check the address, and that git clone can reach it"
		if commit != "" {
			hint += "; if the pinned commit is gone, run git omh sync --update"
		}
		return nil, notice.Errorf("can't fetch the source %s: %s", source.Name, redact.Text(err.Error())).
			Hinting("%s", hint)
	}
	return s, nil
}

// address refuses a repository inside the checkout: a clone could supply its configuration, and git reads that.
func (s Source) address(top string) (string, error) {
	dir, isFile := strings.CutPrefix(s.URL, "file://")
	if !isFile && !s.local() {
		return s.URL, nil
	}
	if s.relative() {
		dir = filepath.Join(top, dir)
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", notice.Errorf("can't fetch the source %s: %w", s.Name, err).
			Hinting("check the path, or share the source at a URL")
	}
	if below, err := filepath.Rel(top, resolved); top != "" && err == nil && filepath.IsLocal(below) {
		return "", notice.Errorf("the source %s is inside this repository", s.Name).
			Hinting("give it a repository of its own")
	}
	return resolved, nil
}

func (s *snapshot) download(ctx context.Context, address, revision string) (err error) {
	// Listing first finds an unreachable source at once, and tells which hash it uses.
	heads, err := s.git.Text(ctx, "ls-remote", "--", address, "HEAD", revision)
	if err != nil {
		return err
	}
	format := "sha1"
	if id, _, _ := strings.Cut(cmp.Or(heads, revision), "\t"); len(id) == 64 {
		format = "sha256"
	}
	if err := s.git.Run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
		return err
	}
	wanted := "FETCH_HEAD"
	if s.git.Run(ctx, "fetch", "--quiet", "--no-tags", "--depth=1", "--", address, revision) != nil {
		// Some servers give neither a shallow history nor a commit by its id.
		refs := []string{"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}
		wanted = revision
		if revision == "HEAD" {
			wanted, refs = "FETCH_HEAD", []string{"HEAD"}
		}
		err := s.git.Run(ctx, append([]string{"fetch", "--quiet", "--update-head-ok", "--", address}, refs...)...)
		if err != nil {
			return err
		}
	}
	if s.commit, err = s.git.Text(ctx, "rev-parse", "--verify", "--quiet", wanted+"^{commit}"); err != nil {
		return fmt.Errorf("it has no %s", revision)
	}
	return nil
}

func (s *snapshot) discard() { _ = os.RemoveAll(s.dir) }

// A treeFile is a file of the commit.
type treeFile struct {
	path, mode, id string
	size           int64
}

func (s *snapshot) files(ctx context.Context) ([]treeFile, error) {
	listing, err := s.git.Fields(ctx, "ls-tree", "-r", "-l", "-z", s.commit)
	var files []treeFile
	for _, line := range listing {
		about, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 4 { // mode, type, id, size
			size, _ := strconv.ParseInt(fields[3], 10, 64)
			files = append(files, treeFile{path, fields[0], fields[2], size})
		}
	}
	return files, err
}

// contents reads files with one run of git, and returns them by id.
func (s *snapshot) contents(ctx context.Context, files []treeFile) (map[string][]byte, error) {
	var ids strings.Builder
	for _, file := range files {
		ids.WriteString(file.id + "\n")
	}
	out, err := s.git.Input(ids.String()).Bytes(ctx, "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	reader, contents := bufio.NewReader(bytes.NewReader(out)), map[string][]byte{}
	for _, file := range files {
		content := make([]byte, file.size+1) // git ends each with a newline
		if _, err = reader.ReadString('\n'); err == nil {
			_, err = io.ReadFull(reader, content)
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", file.path, err)
		}
		contents[file.id] = content[:file.size]
	}
	return contents, nil
}
