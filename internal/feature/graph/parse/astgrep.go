package parse

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/notice"
)

const maxProcesses = 8

// A Source is the content of one file.
type Source struct {
	Language *lang.Language
	Content  []byte
}

// All parses sources with the ast-grep at program, and hands each one's unit to
// done as it is ready. Calls of done may overlap.
func All(ctx context.Context, program string, sources []Source, done func(Source, *Unit) error) error {
	// Threads of one ast-grep interleave their files' matches, which would all have
	// to be kept until the end. So each processor gets a process with one thread.
	shares := make([][]Source, min(runtime.GOMAXPROCS(0), maxProcesses, len(sources)))
	sizes := make([]int, len(shares))
	for _, source := range slices.SortedFunc(slices.Values(sources), func(a, b Source) int { return len(b.Content) - len(a.Content) }) {
		least := slices.Index(sizes, slices.Min(sizes))
		shares[least], sizes[least] = append(shares[least], source), sizes[least]+len(source.Content)
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, share := range shares {
		group.Go(func() error { return scan(ctx, program, share, done) })
	}
	return group.Wait()
}

// scan gives ast-grep only copies in a folder of its own. So no sgconfig.yml or ignore
// file of the project has a say, and an edit can't slip in between hashing a
// file and parsing it.
func scan(ctx context.Context, program string, sources []Source, done func(Source, *Unit) error) error {
	dir, err := os.MkdirTemp("", "omh-graph-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := stage(dir, sources); err != nil {
		return err
	}

	// Of ast-grep's formats, only this one doesn't repeat the text of every match.
	cmd := exec.CommandContext(ctx, program, "scan", "--config=sgconfig.yml", "--format=github", "--threads=1",
		"--no-ignore=parent", "--no-ignore=vcs", "--no-ignore=global", "--no-ignore=hidden", "src")
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + dir}, &stderr
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return notice.Errorf("run ast-grep: %w", err).Hinting("start the session again, which installs it")
	}
	reported := make([]bool, len(sources))
	readErr := readMatches(output, len(sources), func(index int, matches []match) error {
		reported[index] = true
		for i := range matches {
			matches[i] = respell(sources[index].Language.Family, matches[i])
		}
		return done(sources[index], assemble(sources[index].Content, matches))
	})
	if readErr != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return readErr
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("ast-grep: %w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	for index, source := range sources {
		if !reported[index] {
			if err := done(source, assemble(source.Content, nil)); err != nil {
				return err
			}
		}
	}
	return nil
}

func stage(dir string, sources []Source) error {
	files := map[string][]byte{"sgconfig.yml": []byte("ruleDirs: [rules]\n")}
	for index, source := range sources {
		extension := source.Language.Extensions[0]
		if name := "rules/" + extension[1:] + ".yml"; files[name] == nil {
			var err error
			if files[name], err = source.Language.Rules(); err != nil {
				return err
			}
		}
		files["src/"+strconv.Itoa(index)+extension] = source.Content
	}
	for _, folder := range []string{"rules", "src"} {
		if err := os.Mkdir(filepath.Join(dir, folder), 0o700); err != nil {
			return err
		}
	}
	for name, content := range files {
		if strings.HasPrefix(name, "src/") {
			content = defused(content)
		}
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// defused changes what would make ast-grep skip code, or its output ambiguous.
func defused(content []byte) []byte {
	for _, text := range []string{"ast-grep-ignore", "\x00", lang.Separator} {
		if bytes.Contains(content, []byte(text)) {
			content = bytes.ReplaceAll(content, []byte(text), []byte("_"))
		}
	}
	if utf8.Valid(content) {
		return content
	}
	return bytes.ToValidUTF8(content, []byte("_"))
}
