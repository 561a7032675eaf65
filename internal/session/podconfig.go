package session

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
)

// podConfig passes on the user's identity and how files are stored, and nothing that names a program or a secret.
func (s *Session) podConfig(config gitops.Config) string {
	var out strings.Builder
	set := func(key, value string) {
		section, name, _ := strings.Cut(key, ".")
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value)
		fmt.Fprintf(&out, "[%s]\n\t%s = \"%s\"\n", section, name, quoted)
	}
	set("core.repositoryformatversion", "1")
	set("extensions.objectformat", s.Store.Repo.ObjectFormat)
	set("core.bare", "false")
	set("gc.auto", "0")
	set("user.name", cmp.Or(os.Getenv("GIT_AUTHOR_NAME"), config["author.name"], config["user.name"], "omh"))
	set("user.email", cmp.Or(os.Getenv("GIT_AUTHOR_EMAIL"), config["author.email"], config["user.email"],
		os.Getenv("EMAIL"), "omh@localhost"))
	storage := []string{
		"core.autocrlf", "core.eol", "core.filemode", "core.ignorecase", "core.symlinks",
		"core.sparsecheckout", "core.sparsecheckoutcone",
	}
	for _, key := range storage {
		if value, ok := config[key]; ok {
			set(key, value)
		}
	}
	if s.IsCopied() {
		set("core.ignorecase", "false") // the copy is on Linux, whatever the host's file system does
	}
	if hooks := projectHooksPath(config); hooks != "" {
		set("core.hookspath", hooks)
	}
	return out.String()
}

// projectHooksPath returns core.hooksPath if it lies in the worktree, as husky's does.
func projectHooksPath(config gitops.Config) string {
	if path := config["core.hookspath"]; filepath.IsLocal(path) && !strings.HasPrefix(path, "~") {
		return filepath.Clean(path)
	}
	return ""
}

// podExcludes makes the pod ignore what the host does, and the carried-in files.
func (s *Session) podExcludes(config gitops.Config) string {
	h := s.Store.Home
	global := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(h.User, ".config")), "git", "ignore")
	var out strings.Builder
	personal := h.Expand(cmp.Or(config["core.excludesfile"], global))
	for _, file := range []string{personal, filepath.Join(s.Store.Repo.CommonDir, "info", "exclude")} {
		if !filepath.IsAbs(file) {
			file = filepath.Join(s.Store.Repo.Root, file)
		}
		content, _ := os.ReadFile(file)
		out.WriteString(string(content) + "\n")
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	for _, file := range slices.Sorted(maps.Keys(s.Carried)) {
		out.WriteString("/" + literal.Replace(file) + "\n")
	}
	return out.String()
}
