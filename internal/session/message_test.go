package session_test

import (
	"strings"
	"testing"
)

func TestASquashWithNoTaskIsNamedForItsCommitsOrFiles(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		"echo 1 > a; echo 2 > b":                          "Update a, b",
		"echo 1 > a; git commit -qam One -m 'The reason'": "One\n\nThe reason",
		"echo 1 > a; git commit -qam One; echo 2 > b":     "One\n\n- Update b",
	} {
		w := newWorld(t, twoFiles())
		w.agent(w.start("s"), script)
		w.succeeds("merge --squash")
		w.want(w.repo, "git log -1 --format=%B", want)
	}
}

func TestAPushMentionsLFSOnlyWhereItIsUsed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, twoFiles())
	w.sh(w.repo, "git lfs install --local; git init -q --bare .git/remote; git remote add origin .git/remote")
	s := w.start("s")
	if said := w.succeeds("push"); strings.Contains(said, "LFS") {
		t.Errorf("with no LFS file, it said: %s", said)
	}
	w.turn(s, "echo '*.bin filter=lfs' > .gitattributes; echo big > new.bin")
	w.succeeds("commit -m Big")
	w.succeeds("push", "git lfs push origin omh/s")
}
