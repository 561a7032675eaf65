package session

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// IncludeFile lists ignored files to carry in, in the syntax of .gitignore.
const IncludeFile = ".worktreeinclude"

const maxCarriedSize = 64 << 20

// CarryIn says which of the checkout's ignored files a new session gets.
type CarryIn struct {
	// Paths are files, folders and globs.
	Paths []string
	// Include is the text of IncludeFile, if it is trusted.
	Include string
}

func (s *Session) carryIn(ctx context.Context, carry CarryIn) error {
	files, err := s.findCarried(ctx, carry)
	if err != nil || files == nil {
		return err
	}
	if len(files) > textfile.MaxEntries {
		return notice.Errorf("carry_in matches more than the limit of 10,000 files").
			Hinting("narrow it, and let the setup command make the rest")
	}
	s.Carried = map[string]string{}
	for _, file := range files {
		content, err := agentdir.Dir(s.Store.Repo.Root).Read(file, maxCarriedSize+1)
		if err != nil || len(content) > maxCarriedSize {
			s.notify(notice.New("not-carried",
				"%s is not carried in: it must be a file of at most 64 MiB, inside the repository", file).
				Hinting("replace a link with a copy, or take it out of carry_in"))
			continue
		}
		info, err := os.Stat(path.Join(s.Store.Repo.Root, file))
		if err != nil {
			return err
		}
		if err := agentdir.Dir(s.Dir()).Write(file, content, info.Mode().Perm()); err != nil {
			return fmt.Errorf("carry in %s: %w", file, err)
		}
		s.Carried[file] = hashOf(content)
	}
	if len(s.Carried) > 0 {
		carried := slices.Sorted(maps.Keys(s.Carried))
		s.notify(notice.New("carried", "carried in, for the agent to read: %s", notice.Some(carried, 20)))
	}
	return nil
}

// findCarried asks git, which knows what is ignored and follows no link to a folder.
func (s *Session) findCarried(ctx context.Context, carry CarryIn) ([]string, error) {
	repo := s.Store.Repo
	var files []string
	for _, pattern := range carry.Paths {
		// Not only ignored ones: a file that the user names, and git doesn't track, is wanted either way.
		found, err := repo.Fields(ctx, "ls-files", "-z", "--others", "--",
			":(glob)"+path.Clean(pattern), ":(glob)"+path.Join(pattern, "**"))
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
		if found == nil {
			s.notify(notice.New("not-carried", "carry_in: %s matches no untracked file in your checkout", pattern).
				Hinting("create it, or take it out of carry_in"))
		}
	}
	if carry.Include != "" {
		args := []string{"ls-files", "-z", "--others", "--ignored"}
		for line := range strings.Lines(carry.Include) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' {
				args = append(args, "--exclude="+line)
			}
		}
		listed, err := repo.Bytes(ctx, append(args, "--exclude=/.git")...)
		if err != nil {
			return nil, err
		}
		ignored, _ := repo.Input(string(listed)).Fields(ctx, "check-ignore", "-z", "--stdin") // status 1 is "none"
		files = append(files, ignored...)
	}
	slices.Sort(files)
	isFolder := func(file string) bool { return strings.HasSuffix(file, "/") }
	return slices.DeleteFunc(slices.Compact(files), isFolder), nil
}

// dropTrackedCarried makes ordinary files of the carried-in ones that the base has come to track.
func (s *Session) dropTrackedCarried(ctx context.Context) error {
	if len(s.Carried) == 0 {
		return nil
	}
	tracked, err := s.Store.Repo.Fields(ctx, "ls-tree", "-r", "-z", "--name-only", "--full-tree", s.BaseCommit.String())
	for _, file := range tracked {
		delete(s.Carried, file)
	}
	return err
}

// editedCarried lists the carried-in files that have changed since. No commit holds that work.
func (s *Session) editedCarried() []string {
	var edited []string
	for _, file := range slices.Sorted(maps.Keys(s.Carried)) {
		content, err := agentdir.Dir(s.Dir()).Read(file, maxCarriedSize+1)
		if err == nil && hashOf(content) != s.Carried[file] {
			edited = append(edited, file)
		}
	}
	return edited
}

func hashOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
