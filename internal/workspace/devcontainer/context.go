package devcontainer

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
)

// maxContext bounds what is sent to a build.
const maxContext = 256 << 20

// Files returns the build's context. It has only tracked, regular files, so no secret that lies in the checkout.
func (b *Build) Files(ctx context.Context, repo *gitops.Repo) (map[string][]byte, error) {
	if !regexp.MustCompile(`(?im)^\s*(COPY|ADD)\s|--mount`).MatchString(b.Text) {
		return nil, nil
	}
	names, err := repo.Fields(ctx, "ls-files", "-z", "--", ":(literal)"+b.Context)
	if err != nil {
		return nil, err
	}
	files, size := map[string][]byte{}, 0
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(repo.Root, name)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		content, err := agentdir.Dir(repo.Root).Read(name, maxContext)
		size += len(content)
		if err != nil || size > maxContext {
			return nil, notice.Errorf("the build's context is past the limit of 256 MiB at %s", name).At(b.File, 0).
				Hinting("build the image yourself, and name it in base_image")
		}
		files[strings.TrimPrefix(name, b.Context+"/")] = content
	}
	delete(files, "Containerfile") // that name is the recipe's
	return files, nil
}

// Shown is all that decides what the build runs, apart from the files that it copies.
func (b *Build) Shown() string {
	text := "# context " + b.Context + "\n"
	if b.Target != "" {
		text += "# target " + b.Target + "\n"
	}
	for _, name := range slices.Sorted(maps.Keys(b.Args)) {
		text += "# " + name + "=" + b.Args[name] + "\n"
	}
	return text + b.Text
}
