package session_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/testrepos"
)

func twoFiles() testrepos.Files { return testrepos.Files{"a": "base\n", "b": "base\n"} }

// oneSession is a world with the session s.
func oneSession(t *testing.T, files testrepos.Files) (*world, *session.Session) {
	t.Parallel()
	w := newWorld(t, files)
	return w, w.start("s")
}

// atEachStep runs a verb with a fault after its first change, then its second, and so on, each time in a new world.
// The quick tests take every fifth.
func atEachStep(
	t *testing.T, verb string, prepare func(*world, *session.Session) []string, check func(*world, *session.Session),
) {
	t.Parallel()
	stride := 1
	if testing.Short() {
		stride = 5
	}
	for step := 1; ; step += stride {
		w := newWorld(t, twoFiles())
		s := w.start("s")
		out, err := w.omh(append(prepare(w, s), fmt.Sprint(faultAt, "=-", step)), verb)
		if err == nil && !strings.Contains(out, "appended") {
			if step < 4 {
				t.Fatalf("s %s has only %d steps", verb, step-1)
			}
			return
		}
		check(w, s)
	}
}

func TestAnEditDuringASyncSurvives(t *testing.T) {
	atEachStep(t, "sync", func(w *world, s *session.Session) []string {
		w.sh(w.repo, "echo colleague > a; git commit -qam Colleague")
		return []string{faultEdit + "=" + filepath.Join(s.Dir(), "a") + "=precious"}
	}, func(w *world, s *session.Session) {
		w.sh(s.Dir(), "grep -q precious a || git grep -q precious $(git for-each-ref --format='%(objectname)')")
	})
}

func TestAKilledSyncNeverRevertsTheBase(t *testing.T) {
	atEachStep(t, "sync", func(w *world, s *session.Session) []string {
		w.turn(s, "echo agent > a")
		w.sh(w.repo, "echo colleague > b; git commit -qam Colleague")
		return nil
	}, func(w *world, _ *session.Session) {
		_, _ = w.omh(nil, "undo") // it may be past the sync, or before it
		w.succeeds("merge")
		w.want(w.repo, "git show main:b", "colleague")
	})
}

func TestWhatTheAgentTookOfAKilledSyncStays(t *testing.T) {
	atEachStep(t, "sync", func(w *world, _ *session.Session) []string {
		w.sh(w.repo, "echo colleague > c; git add c; git rm -q b; git commit -qm Colleague")
		return nil
	}, func(w *world, s *session.Session) {
		w.agent(s, "echo agent > a; git add -- . ':!b'; git commit -qm Some; git add -A")
		w.succeeds("ls")
		w.agent(s, "git commit -q --allow-empty -m Rest; git merge -q --no-edit "+w.sh(w.repo, "git rev-parse main"))
		w.succeeds("merge")
		w.want(w.repo, "git ls-tree --name-only main | xargs", "a c")
	})
}

func TestTheAgentsGitAfterAKillRevertsNothing(t *testing.T) {
	const colleague = "sed -i '1i colleague' a; git rm -q b; git commit -qam Colleague"
	const resolve = `sed -i '/^[<=>]\{7\}/d' a`
	for name, c := range map[string]struct{ turn, killed, then string }{
		"reset after a sync":       {"echo agent >> a", "sync", "git reset -q --hard"},
		"reset after a conflict":   {"sed -i '1i agent' a; git commit -qam Agent", "sync", "git reset -q --hard"},
		"reset after its commit":   {"sed -i '1i agent' a; git commit -qam Agent", "commit", "git reset -q --hard"},
		"own merge during a sync":  {"echo agent >> a", "sync", "git merge -q --autostash $BASE"},
		"own merge during an undo": {"echo agent >> b; echo agent >> a", "undo", "git merge -q $BASE"},
	} {
		t.Run(name, func(t *testing.T) {
			atEachStep(t, c.killed, func(w *world, s *session.Session) []string {
				w.turn(s, c.turn)
				w.sh(w.repo, colleague)
				if c.killed == "commit" {
					w.succeeds("sync", "conflict")
					w.agent(s, resolve)
				}
				return nil
			}, func(w *world, s *session.Session) {
				base := w.sh(w.repo, "git rev-parse main")
				_, _ = w.try(s.Dir(), append(w.podEnv(s), "BASE="+base), c.then) // git may refuse
				_, _ = w.omh(nil, "merge")                                       // and so may omh, for a conflict
				w.want(w.repo, "git grep -h colleague main; git ls-tree --name-only main", "colleague\na")
			})
		})
	}
}

func TestASyncTakesTheCheckpointsThatCameBeforeIt(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	unlock, err := s.Open(t.Context())
	w.must(err)
	w.turn(s, "echo agent > a")
	w.sh(w.repo, "echo colleague > b; git commit -qam Colleague")
	_, err = s.Sync(t.Context())
	unlock()
	w.must(err)
	w.refuses("undo", "no turn to undo since its sync")
}

func TestAConflictWithThePushedBranchIsTheAgentsToResolve(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.sh(w.repo, "git init -q --bare ../remote; git remote add origin ../remote")
	w.turn(s, "echo first > a; git commit -qam First")
	w.succeeds("push")
	w.sh(w.top, "git clone -qb omh/s remote other; cd other; echo theirs > a; git commit -qam Theirs; git push -q")
	w.turn(s, "echo ours > a; git commit -qam Ours")
	w.succeeds("sync --pushed", "conflict")
	w.wantIn(w.agent(s, "git status"), "both modified")
	w.turn(s, "echo both > a; git commit -qa --no-edit")
	w.succeeds("push")
	w.want(w.top, "git -C remote show omh/s:a; git -C remote log --format=%s --no-merges omh/s -- a | grep -c Theirs", "both\n1")
}

func TestAKilledMergeLeavesTheCheckoutWhole(t *testing.T) {
	atEachStep(t, "merge", func(w *world, s *session.Session) []string {
		w.agent(s, "echo agent > a; rm b; mkdir b; echo new > b/c")
		return nil
	}, func(w *world, _ *session.Session) {
		w.succeeds("ls")
		w.want(w.repo, "git status --porcelain; ls .git | grep omh || true", "")
		w.succeeds("merge")
		w.want(w.repo, "git status --porcelain; cat a b/c", "agent\nnew")
	})
}

func TestAKilledMergeIntoAnotherBranchTouchesNoFile(t *testing.T) {
	atEachStep(t, "merge", func(w *world, s *session.Session) []string {
		w.agent(s, "echo agent > a")
		w.sh(w.repo, "git switch -qc other; echo {} > plan.json")
		return nil
	}, func(w *world, _ *session.Session) {
		w.succeeds("merge")
		w.want(w.repo, "cat a plan.json; git show main:a", "base\n{}\nagent")
	})
}

func TestOnlyALockThatAKilledOmhLeftIsRemoved(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	lock := filepath.Join(s.GitDir, "index.lock")
	w.agent(s, "echo agent > a")
	w.sh(s.Dir(), "touch "+lock)
	w.refuses("commit -m Mine", "index.lock")
	w.sh(s.Dir(), "rm "+lock)

	if _, err := w.omh([]string{faultAt + "=4", faultLock + "=" + lock}, "commit", "-m", "Killed"); err == nil {
		t.Fatal("omh was not killed")
	}
	w.succeeds("merge")
}

func TestReadingLeavesTheUsersMergeAlone(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.sh(w.repo, "git switch -qc feature; echo feature > a; git commit -qam Feature; git switch -q main")
	w.agent(s, "echo agent > a; git commit -qam Agent")
	w.succeeds("ls")
	w.sh(s.Dir(), "git merge -q feature || true")
	w.agent(s, "echo more > c; git add c; git commit -qm More c")

	w.succeeds("ls", "wait in the pod")
	w.want(s.Dir(), "git diff --name-only --diff-filter=U", "a")
	w.refuses("merge", "you are in the middle of a merge")
	w.sh(s.Dir(), "git merge --abort")
	w.succeeds("merge")
	w.want(w.repo, "cat a c", "agent\nmore")
}

func TestAnImportKeepsWhatTheUserStaged(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.sh(s.Dir(), "echo mine > a; echo mine > b; git add a b")
	w.agent(s, "echo agent > a; git commit -qm Agent a")
	w.succeeds("ls", "what you had staged for 1 file")
	w.want(s.Dir(),
		"git status --porcelain; git show $(git for-each-ref --format='%(objectname):a' refs/omh/sessions/s/kept)",
		"M  b\nmine")
}

func TestAConflictWithUncommittedWorkIsUnmerged(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.agent(s, "echo agent > a")
	w.sh(w.repo, "echo colleague > a; git commit -qam Colleague")
	w.succeeds("sync", "conflicts are left in a")
	if got := w.agent(s, "git status --porcelain; git show :2:a :3:a"); got != "UU a\nagent\ncolleague" {
		t.Errorf("git in the pod says %q", got)
	}
	w.agent(s, "echo both > a; git add a")
	w.succeeds("merge")
	w.want(w.repo, "cat a", "both")
}

func TestTheAgentsOwnConflictDoesNotLand(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.agent(s, "echo one > a; git stash -q; echo two > a; git commit -qam Two; git stash pop || true")
	w.refuses("merge", "conflict markers in a")
}

func TestRedoReturnsToTheTurnJustUndone(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.turn(s, "echo one > a")
	w.turn(s, "echo rejected > a")
	w.succeeds("undo")
	w.turn(s, "echo wanted > a")
	for _, verb := range []string{"undo", "undo", "redo", "redo"} {
		w.succeeds(verb)
	}
	w.want(s.Dir(), "cat a", "wanted")
	w.refuses("redo", "no undone turn")
}

func TestUndoStopsWhereTheAgentMergedTheBase(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.turn(s, "echo one > a; git commit -qam One")
	w.sh(w.repo, "echo colleague > b; git commit -qam Colleague")
	w.must(w.resume("s"))
	w.turn(s, "git merge -q --no-edit main")
	w.turn(s, "echo two > a")
	w.succeeds("undo")
	w.refuses("undo", "before main was merged in")
}

func TestUndoGetsPastAFileThatGitIgnores(t *testing.T) {
	w, s := oneSession(t, testrepos.Files{".gitignore": "*.log\n"})
	w.turn(s, "echo one > a")
	w.turn(s, "echo kept > x.log; git add -f x.log")
	w.turn(s, "git rm -qf x.log")
	for range 3 {
		w.succeeds("undo")
	}
	w.want(s.Dir(), "test ! -e a; cat x.log", "kept")
}

func TestAFailedImportIsNotABadCommit(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.agent(s, "echo agent > a; git commit -qam Agent")
	// A file in the folder's place fails the write for root too.
	w.sh(w.repo, "rmdir .git/objects/pack; touch .git/objects/pack")
	if out := w.succeeds("ls", "safe in the pod"); strings.Contains(out, "reset") {
		t.Errorf("the advice drops the commit: %s", out)
	}
	w.sh(s.Dir(), "echo mine > b; git commit -qm Mine b")
	w.must(w.resume("s"))
	w.refuses("merge", "still only in its pod")

	w.sh(w.repo, "rm .git/objects/pack; mkdir .git/objects/pack")
	w.succeeds("ls", "you and the agent both moved")
	w.want(w.repo, "git for-each-ref --format='%(subject)' refs/omh/sessions/s/kept", "Agent")
}

func TestACommitBehindHeadIsImported(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.agent(s, "echo agent > a; git commit -qam Agent; git checkout -q HEAD~")
	w.succeeds("ls")
	w.want(w.repo, "git log -1 --format=%s omh/s", "Agent")
}

func TestTheHostsGCLeavesThePodsStash(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.sh(s.Dir(), "echo h > h; git add h; git commit -qm Mine")
	w.must(w.resume("s"))
	w.agent(s, "echo stashed > a; git stash -q")
	w.sh(s.Dir(), "git commit -q --amend -m Reworded; git reflog expire --expire=now --all; git gc -q --prune=now")
	w.must(w.resume("s"))
	w.sh(w.repo, "git reflog expire --expire=now --all; git gc -q --prune=now")
	w.agent(s, "git stash pop -q; grep -q stashed a")
}

func TestRemovalKeepsWhatGitDoesNotHold(t *testing.T) {
	w, s := oneSession(t, testrepos.Files{"a": "base\n", ".gitignore": "*.log\n"})
	conversation := filepath.Join(string(s.AgentHome()), "talk.jsonl")
	w.sh(s.Dir(),
		"echo notes > x.log; echo hidden > a; git update-index --assume-unchanged a; echo words > "+conversation)
	w.succeeds("prune", "removed the session s", "conversations")
	w.succeeds("restore")
	w.want(s.Dir(), "cat x.log a "+conversation, "notes\nhidden\nwords")

	w.succeeds("rm --force")
	w.succeeds("prune --removed --yes", "kept folders of s")
	w.succeeds("restore")
	w.want(s.Dir(), "test ! -e "+conversation+"; ls", "a")
}

func TestRemovalRefusesWhatOnlyThePodHolds(t *testing.T) {
	for script, cause := range map[string]string{
		"git tag idea $(git commit-tree -m Idea HEAD^{tree})": "tags/idea",
		"git worktree add -q --detach ../elsewhere":           "other worktrees",
		"echo x > c; git add c; rm c":                         "staged changes to c",
	} {
		w := newWorld(t, twoFiles())
		w.agent(w.start("s"), script)
		w.refuses("rm", cause)
	}
}

func TestAFreshCloneAtTheSamePath(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.sh(w.top, "git clone -q --bare repo origin")
	w.turn(s, "echo agent > a; git commit -qam Agent; echo loose > c")
	w.succeeds("turns")
	w.sh(w.top, "rm -rf repo; git clone -q origin repo")
	w.succeeds("merge")
	w.want(w.repo, "cat a c; git log -1 --format=%s HEAD~", "agent\nloose\nAgent")

	// One with another history can't continue the session, and can still put it away.
	w.sh(w.top, "rm -rf repo; git init -q repo; git -C repo commit -q --allow-empty -m Other")
	w.succeeds("ls", "broken")
	w.succeeds("rm --force")
	w.want(s.StatePath("worktree"), "cat a", "agent")
}

func TestOneBadSessionSpoilsNoOther(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.agent(w.start("good"), "echo agent > a")
	w.sh(w.start("damaged").StatePath(), "echo { > session.json")
	w.sh(s.Dir(), "mkdir d; touch d/n; mkfifo d/.gitignore")
	w.succeeds("ls", "d/.gitignore: git can't read the worktree", "record is damaged", "+1 -1")
	w.succeeds("merge good")
	w.succeeds("rm --force s")
}

func TestMergesAtOnceTakeTurns(t *testing.T) {
	t.Parallel()
	w := newWorld(t, twoFiles())
	var group errgroup.Group
	names := []string{"m1", "m2", "m3", "m4"}
	for _, name := range names {
		w.agent(w.start(name), "echo "+name+" > "+name)
	}
	for _, name := range names {
		group.Go(func() error {
			_, err := w.omh(nil, "merge", name)
			return err
		})
	}
	w.must(group.Wait())
	w.want(w.repo, "git status --porcelain; cat m?", "m1\nm2\nm3\nm4")
}

func TestListingStoresNothingOfALargeChange(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.turn(s, "echo agent > a; mkdir node_modules; for i in $(seq 300); do echo $i > node_modules/$i; done")
	before := w.sh(w.repo, "git count-objects -v")
	w.succeeds("ls", "+1 -1, 300 new files")
	w.want(w.repo, "git count-objects -v", before)
}

func TestAMergeLandsTheFilesThatWereApproved(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.agent(s, "echo checked > a")
	unlock, err := s.Open(t.Context())
	w.must(err)
	defer unlock()
	_, err = s.Merge(t.Context(), session.MergeOptions{Approve: func(session.Changes) error {
		return appendLine(filepath.Join(s.Dir(), "a"), "late")
	}})
	w.must(err)
	w.want(w.repo, "cat a", "checked")
	w.want(s.Dir(), "cat a", "checked\nlate")
}

func TestAMergeLeavesTheUsersOwnEdits(t *testing.T) {
	w, s := oneSession(t, testrepos.Files{"a": "base\n", "b": "base\n", ".gitignore": "*.env\n"})
	w.agent(s, "echo agent > a; echo agent > x.env; git add -f x.env; git commit -qam Agent")
	for _, inTheWay := range []string{"echo mine > a", "echo mine > a; git add a; git restore -s HEAD a", "echo mine > x.env"} {
		w.sh(w.repo, inTheWay)
		before := w.sh(w.repo, "git status --porcelain --ignored")
		w.refuses("merge", "would be replaced")
		w.want(w.repo, "git status --porcelain --ignored", before)
		w.sh(w.repo, "git reset -q --hard; rm -f x.env")
	}
	w.sh(w.repo, "echo staged > b; git add b")
	w.succeeds("merge")
	w.want(w.repo, "git status --porcelain; git log -1 --format=%s ORIG_HEAD", "M  b\nStart")
}
