package guard

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// missed returns the scripts that match none of globs in a real shell. The scripts are only data there.
func missed(t testing.TB, shell string, globs, scripts []string) []string {
	t.Helper()
	filter := `for s; do case $s in ` + strings.Join(globs, "|") + `) ;; *) printf '%s\0' "$s";; esac; done`
	cmd := exec.Command(shell, append([]string{"-c", filter, shell}, scripts...)...)
	cmd.Env = []string{}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", shell, err)
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}

// disguises respells a plain command, letter by letter, and wraps it a few times over.
func disguises(commands ...string) *rapid.Generator[string] {
	single := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	double := func(text string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(text) + `"`
	}
	respell := func(t *rapid.T, text string) string {
		var out strings.Builder
		for _, r := range text {
			letter := string(r)
			spellings := []string{
				letter,
				single(letter),
				double(letter),
				`\` + letter,
				letter + `""`,
				letter + "\\\n",
				"$" + single(letter),
				ansi(r),
			}
			if r != ' ' && rapid.IntRange(0, 9).Draw(t, "plain") > 6 {
				letter = rapid.SampledFrom(spellings).Draw(t, "spelling")
			}
			out.WriteString(letter)
		}
		return out.String()
	}
	return rapid.Custom(func(t *rapid.T) string {
		script := rapid.SampledFrom([]string{"", "env A=1 ", "sudo -u x ", "timeout 5 nohup ", "command ", "xargs -n 1 "}).
			Draw(t, "wrapper") +
			respell(t, rapid.SampledFrom(commands).Draw(t, "command"))
		for range rapid.IntRange(0, 3).Draw(t, "depth") {
			script = rapid.SampledFrom([]string{
				"true\n" + script,
				"( " + script + " )",
				`echo "$( ` + script + ` )"`,
				"{ " + script + "; } | cat",
				"f() { " + script + "; }; f",
				"sh -c " + single(script),
				"bash -lc " + double(script),
				"eval " + double(script),
				"echo " + single(script) + " | sh",
				"s=" + single(script) + `; eval "$s"`,
			}).Draw(t, "wrapping")
		}
		return script
	})
}

func ansi(r rune) string {
	const digits = "0123456789abcdef"
	return `$'\x` + string(digits[r>>4]) + string(digits[r&15]) + "'"
}

func TestNoDisguiseHidesACommandFromGuardOrPrefilter(t *testing.T) {
	commands := map[string][]string{
		"off":     {"git", "/usr/bin/git log"},
		"private": {"git push", "git fetch origin", "git pull upstream main"},
		"guard": {
			"rm -rf /work",
			"git reset --hard",
			"git clean -fdx",
			"find . -delete",
			"tee /dev/nvme0",
			"dd of=/dev/sda",
			"cat /home/agent/.netrc",
			"cp -r /home/agent/.tool x",
			"npm publish",
			"kubectl delete ns",
		},
	}
	for _, g := range guards() {
		scripts, _ := cases(t, g.name)
		generator := disguises(commands[g.name]...)
		for seed := range 1000 {
			script := generator.Example(seed)
			scripts = append(scripts, script)
			if g.refusal(script) == "" {
				t.Fatalf("%s passes: %s", g.name, script)
			}
		}
		for _, shell := range []string{"sh", "bash"} {
			if got := missed(t, shell, g.globs, scripts); len(got) > 0 {
				t.Errorf("in %s, the globs of %s miss %q", shell, g.name, got)
			}
		}
	}
}

func TestEverydayCommandsStartNoProcess(t *testing.T) {
	everyday := []string{
		"ls -la",
		`go test ./... 2>/dev/null | tail -n 20`,
		`rg -n "format string" src`,
		"cat .gitignore .github/workflows/ci.yml",
		`awk '{print $1}' "$file"`,
		`sed -i 's/a\.b/c/' main.go`,
		"cargo build --release",
		`for f in *.go; do wc -l "$f"; done`,
	}
	for _, g := range guards() {
		scripts := everyday
		if g.name != "off" {
			scripts = append(slices.Clone(everyday), "git status", `git commit -m "Fix it"`)
		}
		if got := missed(t, "sh", g.globs, scripts); !slices.Equal(got, scripts) {
			t.Errorf("%s lets only these by: %q", g.name, got)
		}
	}
}

func FuzzPrefilterIsSound(f *testing.F) {
	for _, g := range guards() {
		refused, _ := cases(f, g.name)
		for script := range slices.Chunk(refused, 4) {
			f.Add(script[0])
		}
	}
	all := guards()
	f.Fuzz(func(t *testing.T, script string) {
		script = strings.ReplaceAll(script, "\x00", "") // no argument holds one
		for _, g := range all {
			if g.refusal(script) != "" && len(missed(t, "sh", g.globs, []string{script})) > 0 {
				t.Errorf("%s refuses what its globs miss: %q", g.name, script)
			}
		}
	})
}
