package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("../../docs/*.md")
	check(t, err)
	texts := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../AGENTS.md", "../../CONTRIBUTING.md") {
		content, err := os.ReadFile(path)
		check(t, err)
		texts[path] = string(content)
	}
	return texts
}

// shownCommands returns what a page's console blocks type: each line after a prompt, with
// the lines that a backslash or a here-document adds to it. The other lines are its output.
func shownCommands(page string) (commands string, output []string) {
	var script strings.Builder
	hereDocument := regexp.MustCompile(`<<-?'?(\w+)'?`)
	inBlock, continued, terminator := false, false, ""
	for line := range strings.Lines(page) {
		command, prompted := strings.CutPrefix(line, "$ ")
		switch bare := strings.TrimSpace(line); {
		case terminator != "":
			script.WriteString(line)
			if bare == terminator {
				terminator = ""
			}
		case strings.HasPrefix(bare, "```"):
			inBlock = bare == "```console"
		case inBlock && (prompted || continued):
			script.WriteString(command)
			continued = strings.HasSuffix(bare, `\`)
			if match := hereDocument.FindStringSubmatch(line); match != nil {
				terminator = match[1]
			}
		case inBlock && bare != "":
			output = append(output, bare)
		}
	}
	return script.String(), output
}

// missingLine returns the first shown line that isn't printed in its turn. In a shown line … stands for any text.
func missingLine(shown []string, printed string) string {
	for _, line := range shown {
		words := strings.Fields(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
		at := regexp.MustCompile(`(?m)^ *` + strings.Join(words, " +") + ` *$`).FindStringIndex(printed)
		if at == nil {
			return line
		}
		printed = printed[at[1]:]
	}
	return ""
}

// Each page runs from top to bottom, as a new user in a small Go project.
func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	for path, page := range pages(t) {
		script, shown := shownCommands(page)
		if script == "" {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			u := userWithRepo(t, testrepos.Files{
				"go.mod":  "module greeter\n\ngo 1.22\n",
				"main.go": "package main\n\nfunc main() { greet() }\n\nfunc greet() { println(\"hello\") }\n",
			})
			u.Model(scripted.Run("echo hello >> greeting.txt"))
			shell := u.Command("sh", "-exc", script)
			shell.Env = append(shell.Env, "EDITOR=true")
			output, err := shell.CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			if line := missingLine(shown, string(output)); line != "" {
				t.Errorf("the page shows %q, and its commands print:\n%s", line, output)
			}
		})
	}
}

func TestTheManualsLinksLead(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]+)[)#]`)
	for path, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
