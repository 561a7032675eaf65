package guard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func testRules() Rules {
	return Rules{
		Deny:   []string{"npm publish", "kubectl delete ns*", "/usr/bin/shutdown *"},
		Logins: []string{"/home/agent/.tool/auth.json", "/home/agent/.netrc"},
	}
}

func guarded(script string) string {
	return testRules().refusal(script, worktree, map[string]string{"HOME": "/home/agent", "TOOL_HOME": "/home/agent/.tool"})
}

func gitOff(script string) string { return refusedGit(script, worktree, GitOff, nil) }

func gitPrivate(script string) string {
	return refusedGit(script, worktree, GitPrivate, []string{"origin", "upstream"})
}

type judged struct {
	name    string
	refusal func(string) string
	globs   []string
}

func guards() []judged {
	return []judged{
		{"off", gitOff, GitGlobs(GitOff)},
		{"private", gitPrivate, GitGlobs(GitPrivate)},
		{"guard", guarded, testRules().Globs()},
	}
}

// cases reads testdata/NAME.txt, where each script follows "refuse " or "pass ",
// and goes on over the lines that start with a tab.
func cases(t testing.TB, name string) (refused, passed []string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(text), "\n\t", "\x00")) {
		verdict, script, _ := strings.Cut(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\x00", "\n"), " ")
		switch verdict {
		case "refuse":
			refused = append(refused, script)
		case "pass":
			passed = append(passed, script)
		case "":
		default:
			t.Fatalf("%s: %q has no verdict", name, line)
		}
	}
	return refused, passed
}

func TestVerdicts(t *testing.T) {
	for _, g := range guards() {
		refused, passed := cases(t, g.name)
		for _, script := range refused {
			if g.refusal(script) == "" {
				t.Errorf("%s passes: %s", g.name, script)
			}
		}
		for _, script := range passed {
			if reason := g.refusal(script); reason != "" {
				t.Errorf("%s refuses: %s\n%s", g.name, script, reason)
			}
		}
	}
}

func TestScriptThatFeedsOnItselfEnds(t *testing.T) {
	for _, script := range []string{
		"f() { f; f; f; f; }; f",
		`x='eval "$x"; eval "$x"; eval "$x"'; eval "$x"`,
		"x=a;" + strings.Repeat(`x="$x $x";`, 100),
		strings.Repeat("echo $(", 200) + strings.Repeat(")", 200),
	} {
		if got := gitOff("git log\n" + script); got != "git log" {
			t.Errorf("%.40s: %q", script, got)
		}
	}
}

func ExampleMain() {
	Main([]string{"--deny", "npm publish", "ls"})
	Main([]string{"--deny", "npm publish", "make && npm --silent publish"})
	Main([]string{"cd /work/src; rm -rf .."})
	Main([]string{"--deny"})
	Main(nil)
	// Output:
	// `npm --silent publish` matches "npm publish" in the user's deny_commands. Leave it for the user to run.
	// `rm -rf ..` deletes everything in /work. Name what to remove.
	// omh's guard was called wrongly: it takes flags and then one script
}

func ExampleGitMain() {
	GitMain([]string{"--mode", "off", "echo git"})
	GitMain([]string{"--mode", "off", `make && env A=1 git commit -m "a b"`})
	GitMain([]string{"--mode", "private", "--remote", "origin", "--", "git log; git push origin $branch"})
	// Output:
	// git commit -m 'a b'
	// git push origin …
}
