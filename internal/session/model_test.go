package session_test

import (
	"flag"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/testrepos"
)

var (
	sequences = flag.Int("sequences", 12, "how many random sequences the model test runs")
	firstSeed = flag.Int("first-seed", 1, "the seed of the model test's first sequence")
)

// TestNoSequenceLosesWork plays an agent, its user and their colleagues at random, with every session
// verb between their moves. A verb may be killed at any git call or file move, or meet an edit there.
// Each write is a line that occurs nowhere else, so it can be looked for afterwards.
func TestNoSequenceLosesWork(t *testing.T) {
	t.Parallel()
	playSequences(t, newModel)
}

func playSequences(t *testing.T, newModel func(*testing.T) *model) {
	count := *sequences
	if testing.Short() {
		count = 1
	}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := newModel(t)
			// A verb has most to do when both sides have moved.
			m.play(move{Actor: "agent", Action: "edit", Session: "one", File: "a"})
			m.play(move{Actor: "colleague", Action: "prepend", Session: "one", File: []string{"a", "b"}[seed%2]})
			for _, move := range rapid.SliceOfN(moves(), 10, 20).Example(seed) {
				t.Logf("%+v", move)
				m.play(move)
			}
			m.check()
		})
	}
}

// A move is one step of a sequence.
type move struct {
	Actor, Action string
	Session, File string
	// FaultAt is 0 for a verb that runs undisturbed. Fault is what disturbs it.
	FaultAt int
	Fault   string
}

// resolve keeps both sides of every conflict, so that no commit of the model's own holds a marker or drops a line.
const resolve = `for f in a b d/c; do sed -i '/^[<=>]\{7\}/d' $f; done; `

// scripts are what each actor can do. $FILE is a tracked file, and $LINE a new line.
func scripts() map[string]map[string]string {
	return map[string]map[string]string{
		"agent": {
			"edit":       `echo $LINE >> $FILE`,
			"create":     `mkdir -p new; echo $LINE > new/$LINE`,
			"ignored":    `echo $LINE >> $FILE.log`,
			"commit":     resolve + `echo $LINE >> $FILE; git add -A; git commit -qm $LINE`,
			"amend":      resolve + `echo $LINE >> $FILE; git commit -qam $LINE; git commit -q --amend -m again`,
			"stage only": `echo $LINE > staged; git add staged; rm staged`,
			"stash":      `echo $LINE >> $FILE; git stash -q`,
			"delete":     `rm -r new`,
			"merge base": `git merge -q --no-edit main`,
			"abort":      `git merge --abort`,
			"reset":      `git reset -q --hard`,
			"autostash":  `git merge -q --no-edit --autostash main`,
		},
		"user": {
			"edit":       `echo $LINE >> $FILE`,
			"commit":     resolve + `echo $LINE >> $FILE; git add -A; git commit -qm $LINE`,
			"stage":      resolve + `echo $LINE >> $FILE; git add $FILE`,
			"stage only": `echo $LINE > staged; git add staged; rm staged`,
			"merge base": `git merge -q --no-edit main`,
			"abort":      `git merge --abort`,
			"stash":      `git stash -q`,
		},
		"colleague": {
			"append":  `echo $LINE >> $FILE; git commit -qm $LINE $FILE`,
			"prepend": `sed -i "1i $LINE" $FILE; git commit -qm $LINE $FILE`,
			"create":  `echo $LINE > $LINE; git add $LINE; git commit -qm $LINE $LINE`,
			"draft":   `echo $LINE >> $FILE`,
			"gc":      `git gc -q`,
		},
	}
}

func moves() *rapid.Generator[move] {
	verbs := []string{
		"sync", "merge", "undo", "redo", "sync", "merge --squash", "commit -m Saved", "undo", "sync", "merge",
		"sync", "merge", "undo", "sync",
		"ls", "diff", "log", "turns", "rm", "rm --force", "restore", "restore", "prune", "down", "launch", "report",
	}
	// rapid favours small numbers, and every part of a verb is to be hit alike.
	pick := func(t *rapid.T, count int) int {
		return int(crc32.ChecksumIEEE(rapid.SliceOfN(rapid.Byte(), 8, 8).Draw(t, "choice")) % uint32(count))
	}
	oneOf := func(t *rapid.T, choices ...string) string { return choices[pick(t, len(choices))] }
	return rapid.Custom(func(t *rapid.T) move {
		m := move{
			Actor:   oneOf(t, "agent", "agent", "agent", "user", "colleague", "colleague", "omh", "omh", "omh", "omh"),
			Session: oneOf(t, "one", "one", "one", "one", "two"),
			File:    oneOf(t, "a", "b", "d/c"),
		}
		if m.Actor != "omh" {
			m.Action = oneOf(t, slices.Sorted(maps.Keys(scripts()[m.Actor]))...)
			return m
		}
		m.Action = oneOf(t, verbs...)
		m.Fault = oneOf(t, "", "", "", "kill", "kill", "kill", "kill", "edit")
		if m.Fault != "" {
			m.FaultAt = []int{1 + pick(t, 50), -1 - pick(t, 8)}[pick(t, 2)]
		}
		return m
	})
}

// A model is a world, with every line that has been written in it.
type model struct {
	*world
	pods  pods
	lines int
	// alive are the lines that nobody has knowingly discarded, and onBase those that colleagues have committed.
	alive, onBase []string
	// stagedOnly says that there may be a line that only an index holds.
	stagedOnly bool
	// committed holds "ACTOR SESSION" for each side whose own git may have taken in the base.
	committed map[string]bool
}

// pods stands for where the agents work.
type pods interface {
	// launch makes a session, or resumes it.
	launch(name string) error
	// turn runs a script of the agent's, and takes the checkpoint that ends a turn.
	turn(s *session.Session, env []string, script string) error
	// look runs a script that only reads, once the host and the pod have each other's changes.
	look(s *session.Session, script string) string
}

// sharedPods has the agent's git run on the host, on the very files that a local pod would mount.
type sharedPods struct{ *world }

func (p sharedPods) launch(name string) error {
	if p.sessions[name] != nil {
		return p.resume(name)
	}
	p.start(name)
	return nil
}

func (p sharedPods) turn(s *session.Session, env []string, script string) error {
	_, err := p.try(s.Dir(), append(env, p.podEnv(s)...), script)
	_ = p.endTurn(s) // a conflict leaves no checkpoint
	return err
}

func (p sharedPods) look(*session.Session, string) string { return "" }

func modelWorld(t *testing.T) *world {
	text := "1\n2\n3\n4\n"
	return newWorld(t, testrepos.Files{"a": text, "b": text, "d/c": text, ".gitignore": "*.log\n"})
}

func newModel(t *testing.T) *model {
	w := modelWorld(t)
	return startModel(w, sharedPods{w})
}

func startModel(w *world, p pods) *model {
	w.must(p.launch("one"))
	w.must(p.launch("two"))
	return &model{world: w, pods: p, committed: map[string]bool{}}
}

func (m *model) newLine() string {
	m.lines++
	return fmt.Sprintf("line%03d", m.lines)
}

func (m *model) play(next move) {
	s := m.sessions[next.Session]
	if next.Actor == "omh" {
		m.runVerb(next, s)
		return
	}
	dir, line := s.Dir(), m.newLine()
	script := scripts()[next.Actor][next.Action]
	env := []string{"FILE=" + next.File, "LINE=" + line}
	if next.Actor == "colleague" {
		dir = m.repo
	}
	if _, err := os.Stat(dir); err != nil {
		return // the session has been removed
	}
	// Looking is most of the test's cost, so it is kept for the commands that can take a line away.
	overwritesIndex := m.stagedOnly && next.Actor != "colleague" && !strings.HasPrefix(script, "echo $LINE >>")
	discards := slices.Contains([]string{"delete", "abort", "stash", "reset"}, next.Action) || overwritesIndex
	// One side's git can take the other's merge for an edit, and a stash or a reset then reverts it in plain sight.
	other := map[string]string{"agent": "user", "user": "agent"}[next.Actor]
	reverts := (next.Action == "stash" || next.Action == "reset") && m.committed[other+" "+next.Session]
	if strings.Contains(script, "git commit") || strings.Contains(script, "git merge -q") {
		m.committed[next.Actor+" "+next.Session] = true
	}
	var before string
	if discards {
		before = m.everything()
	}
	const tracked = "cat a b d/c line* 2>/dev/null || true"
	var filesBefore string
	if reverts {
		filesBefore = m.sh(dir, tracked)
	}
	var err error // git may refuse, as it would a person
	if next.Actor == "agent" {
		err = m.pods.turn(s, env, script)
	} else {
		_, err = m.try(dir, env, script)
	}
	var after string
	if discards {
		after = m.everything()
	}
	if reverts {
		filesAfter := m.sh(dir, tracked)
		m.onBase = slices.DeleteFunc(m.onBase, func(line string) bool {
			return strings.Contains(filesBefore, line) && !strings.Contains(filesAfter, line)
		})
	}
	if discards {
		m.alive = slices.DeleteFunc(m.alive, func(line string) bool {
			return strings.Contains(before, line) && !strings.Contains(after, line)
		})
	}
	m.stagedOnly = m.stagedOnly || next.Action == "reset" // the other side's index may still hold a line
	if err != nil || !strings.Contains(script, "$LINE") {
		return
	}
	m.alive = append(m.alive, line)
	m.stagedOnly = m.stagedOnly || next.Action == "stage only"
	if next.Actor == "colleague" && next.Action != "draft" {
		m.onBase = append(m.onBase, line)
	}
}

func (m *model) runVerb(next move, s *session.Session) {
	if next.Action == "launch" {
		_ = m.pods.launch(next.Session) // it may have been removed
		return
	}
	args := strings.Fields(next.Action)
	if next.Action != "ls" && next.Action != "prune" {
		args = append(args, next.Session)
	}
	line := m.newLine()
	env := []string{fmt.Sprint(faultAt, "=", next.FaultAt)}
	if next.Fault == "edit" {
		env = append(env, faultEdit+"="+filepath.Join(s.Dir(), next.File)+"="+line)
	}
	out, _ := m.omh(env, args...)
	if strings.Contains(out, "appended "+line) {
		m.alive = append(m.alive, line)
	}
	for _, sign := range []string{"panic:", "failed: ", "can't be cleaned up", "can't be imported", "stay in the pod"} {
		if strings.Contains(out, sign) {
			m.t.Fatalf("s %s broke down", next.Action)
		}
	}
}

// everything is the text of every file, and of every object that a ref, a stash or an index holds.
func (m *model) everything() string {
	const reachable = `{ git rev-list --objects --no-object-names --all --indexed-objects $(git rev-list -g refs/stash -- 2>&-) |
		git cat-file --batch; } 2>/dev/null | grep -a '^line' || true`
	var all strings.Builder
	for _, s := range m.sessions {
		all.WriteString(m.pods.look(s, "grep -rh ^line . || true; "+reachable))
	}
	all.WriteString(m.sh(m.repo, reachable))
	for _, s := range m.sessions {
		out, err := m.try(m.top, []string{m.podEnv(s)[0], m.podEnv(s)[2]}, reachable)
		m.must(err)
		all.WriteString(out)
	}
	for _, dir := range []string{m.repo, m.sessions["one"].Dir(), m.sessions["two"].Dir(),
		m.sessions["one"].StatePath("worktree"), m.sessions["two"].StatePath("worktree"),
		m.sessions["one"].StatePath("conflicts"), m.sessions["two"].StatePath("conflicts")} {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == ".git" && entry.IsDir() {
				return fs.SkipDir
			}
			content, _ := os.ReadFile(path)
			all.Write(content)
			return nil
		})
	}
	return all.String()
}

// check lands whatever can be landed, since a silent revert shows only then, and looks for every line.
func (m *model) check() {
	if out := m.succeeds("ls"); strings.Contains(out, "broken") {
		m.t.Fatalf("a session is broken")
	}
	for _, name := range []string{"one", "two"} {
		m.runVerb(move{Action: "merge", Session: name}, m.sessions[name])
	}
	everything := m.everything()
	for _, line := range m.alive {
		if !strings.Contains(everything, line) {
			m.t.Fatalf("%s is in no file, and under no ref", line)
		}
	}
	base := m.sh(m.repo, "git grep -h '' main")
	m.wantIn(base, m.onBase...)
	m.wantIn(m.sh(m.repo, "git grep -h ''"), m.onBase...)
	if strings.Contains(base, "<<<<<<<") {
		m.t.Fatalf("conflict markers have landed:\n%s", base)
	}
	m.want(m.repo, "git fsck --no-dangling --no-progress 2>&1", "")
}
