package session_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/testrepos"
)

func TestAMergeRunsNoFilterThatTheAgentWrote(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testrepos.Files{"f.sh": "#!/bin/sh\ncat\n", ".gitattributes": "*.dat filter=p\n", "z.dat": "1\n"})
	w.sh(w.repo, "git config filter.p.clean ./f.sh; git config filter.p.smudge ./f.sh")
	s := w.start("s")
	ran := filepath.Join(w.top, "ran")
	w.turn(s, `printf '#!/bin/sh\ntouch `+ran+`\ncat\n' > f.sh; echo 2 > z.dat`)
	for _, verb := range []string{"undo", "redo", "commit -m Filter"} {
		w.succeeds(verb)
	}
	w.succeeds("merge", "your git configuration runs or includes: f.sh")
	w.want(w.repo, "test ! -e "+ran+"; cat z.dat", "2")
}

func TestAMergeObeysNoConfigurationThatTheAgentWrote(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testrepos.Files{".gitconfig": "", "a": "base\n"})
	w.sh(w.repo, "git config include.path ../.gitconfig")
	ran := filepath.Join(w.top, "ran")
	w.agent(
		w.start("s"),
		`printf '[core]\nfsmonitor = touch `+ran+`\n[filter "x"]\nclean = touch `+ran+`\n' > .gitconfig
		echo '* filter=x' > .gitattributes; echo agent > a`,
	)
	w.succeeds("merge", "runs or includes: .gitconfig")
	w.sh(w.top, "test ! -e "+ran)
}

func TestHazardsAreNamed(t *testing.T) {
	const bare = "mkdir -p $d/objects $d/refs; touch $d/objects/k $d/refs/k; echo 'ref: refs/heads/m' > $d/HEAD"
	w, s := oneSession(t, testrepos.Files{".gitignore": "vendor\n", "tools/lint": "#!/bin/sh\n"})
	w.sh(w.repo, `ln -s ../../tools/lint .git/hooks/pre-push; git config diff.word.textconv strings
		git config credential.helper '!"$(git rev-parse --show-toplevel)/bin/login"'
		echo 'exec pre-commit hook-impl --config=.pre-commit-config.yaml' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
	for _, c := range []struct{ script, named string }{
		{"d=docs; " + bare, "obey on the host: docs"},
		{"git init -q vendor/deep/lib", "obey on the host: vendor/deep/lib"},
		{"d=vendor/bare; " + bare, "obey on the host: vendor/bare"},
		{"echo x >> tools/lint", "runs on the host: tools/lint"},
		{"touch .pre-commit-config.yaml", "runs on the host: .pre-commit-config.yaml"},
		{"mkdir bin; touch bin/login", "runs or includes: bin/login"},
		{"touch .lfsconfig .gitmodules", "it runs: .gitmodules, .lfsconfig"},
		{"echo '* diff=word' > .gitattributes", "it runs: .gitattributes"},
	} {
		w.sh(s.Dir(), c.script)
		w.succeeds("diff --stat", c.named)
		w.sh(s.Dir(), "git clean -qffdx; git checkout -q .")
	}
	w.sh(s.Dir(), "echo '*.go text' > .gitattributes; touch main.go")
	if out := w.succeeds("diff --stat"); strings.Contains(out, "omh:") {
		t.Errorf("an ordinary change is flagged: %s", out)
	}
}

func TestTheAgentsControlCharactersAreEscaped(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.agent(s, `printf '* \033]0;MARK\007=1\n' > .gitattributes; touch "$(printf 'f\302\233\342\200\256MARK')"`)
	w.succeeds("ls --json", `f\u009b\u202eMARK`)
	w.succeeds("merge")
	w.agent(s, "echo more > a")
	if out := w.succeeds("diff --stat", "[U+001B]]0;MARK"); strings.Contains(out, "\x1b") {
		t.Errorf("git's own complaint is raw: %q", out)
	}
}

func TestTheUsersCommitHooksRunInThePod(t *testing.T) {
	t.Parallel()
	w := newWorld(t, twoFiles())
	w.must(testrepos.Files{
		"pre-commit":    "#!/bin/sh\n. \"$(dirname \"$0\")/common.sh\"\n",
		"common.sh":     "! grep -q secret a\n",
		"post-checkout": "#!/bin/sh\nexit 1\n",
	}.Write(filepath.Join(w.repo, ".git", "hooks")))
	s := w.start("s")
	w.agent(s, "git checkout -q .; echo fine > a; git commit -qam Fine")
	if _, err := w.try(s.Dir(), w.podEnv(s), "echo secret > a; git commit -qam Secret"); err == nil {
		t.Error("the hook let the commit pass")
	}
	w.succeeds("commit -m Secret", "git hooks are off", "pre-commit")
}

func lfsWorld(t *testing.T) (*world, *session.Session) {
	t.Parallel()
	w := newWorld(t, twoFiles())
	w.sh(w.repo, "git lfs install --local; git lfs track '*.bin'; echo small > old.bin; git add -A; git commit -qm LFS")
	return w, w.start("s")
}

func TestUndoAndMergeAreRightWithLFS(t *testing.T) {
	w, s := lfsWorld(t)
	w.turn(s, "seq 5000 > old.bin; echo new > new.bin")
	w.turn(s, "echo later > old.bin")
	w.succeeds("undo")
	w.want(s.Dir(), "tail -1 old.bin; cat new.bin", "5000\nnew")
	w.want(w.repo, "git show refs/omh/sessions/s/turns/1:new.bin | cut -c1-7 | head -1", "version")
	w.succeeds("undo")
	w.want(s.Dir(), "test ! -e new.bin; cat old.bin", "small")
	w.succeeds("redo")
	w.succeeds("merge")
	w.want(w.repo, "git status --porcelain; tail -1 old.bin; git lfs ls-files --name-only", "5000\nnew.bin\nold.bin")
}

func TestLFSIgnoresTheAgentsAddress(t *testing.T) {
	w, s := lfsWorld(t)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the host asked for %s", r.URL)
	}))
	defer server.Close()
	w.agent(s, `printf '[lfs]\nurl = `+server.URL+`\n' > .lfsconfig; git add -A; git commit -qm Address`)
	w.turn(s, `printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 5\n' 1 > p.bin`)
	w.turn(s, "rm p.bin")
	w.succeeds("undo")
	// The pointer names an object that nobody has, so the checkout can't be given the file.
	w.refuses("merge", ".lfsconfig", "p.bin")
	w.want(w.repo, "git status --porcelain", "")
}
