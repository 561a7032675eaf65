// Package testrepos builds the repositories and catalogues that tests, the demo
// and the benchmarks use. It runs real git, under a configuration of its own.
package testrepos

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// GitConfig is a ~/.gitconfig with an identity.
const GitConfig = "[user]\n\tname = Test User\n\temail = test@example.com\n[init]\n\tdefaultBranch = main\n"

// Files holds contents by path. A file that starts with #! is made executable.
type Files map[string]string

// Write puts the files under dir.
func (f Files) Write(dir string) error {
	for name, content := range f {
		path, mode := filepath.Join(dir, name), os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), mode); err != nil {
			return err
		}
	}
	return nil
}

// Git runs git in dir, and returns its output without the final newline.
func Git(dir string, args ...string) (string, error) {
	cmd := exec.Command(
		"git",
		append(
			[]string{
				"-c",
				"user.name=Test User",
				"-c",
				"user.email=test@example.com",
				"-c",
				"gc.auto=0",
				"-c",
				"protocol.file.allow=always",
			},
			args...)...)
	cmd.Dir, cmd.Env = dir, []string{
		"PATH=" + os.Getenv("PATH"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=/dev/null",
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// Init makes dir a repository on the branch main, and commits files with whatever it already holds.
func Init(dir string, files Files, initFlags ...string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if _, err := Git(dir, append([]string{"init", "--quiet", "--initial-branch=main"}, initFlags...)...); err != nil {
		return err
	}
	return Commit(dir, "Start", files)
}

// Commit writes files and commits everything in dir.
func Commit(dir, message string, files Files) error {
	if err := files.Write(dir); err != nil {
		return err
	}
	if _, err := Git(dir, "add", "--all"); err != nil {
		return err
	}
	_, err := Git(dir, "commit", "--quiet", "--allow-empty", "--message", message)
	return err
}

// Catalogue returns a catalogue with that many rules and skills, each of an ordinary size.
func Catalogue(rules, skills int) Files {
	files := Files{}
	for i := range rules {
		files[fmt.Sprintf("rules/rule-%04d.md", i)] = fmt.Sprintf("# Rule %d\n\n",
			i) + strings.Repeat(fmt.Sprintf("- Keep convention %d in mind.\n", i), 20)
	}
	for i := range skills {
		files[fmt.Sprintf("skills/skill-%04d/SKILL.md", i)] = fmt.Sprintf(
			"---\nname: skill-%04d\ndescription: Does task %[1]d.\n---\n\n",
			i) + strings.Repeat("Take the next step.\n", 40)
	}
	return files
}

// Tree returns that many small source files, fifty to a folder.
func Tree(count int) Files {
	files := Files{}
	for i := range count {
		files[fmt.Sprintf("src/part%03d/file%05d.txt", i/50, i)] = fmt.Sprintf("file %d\n", i)
	}
	return files
}
