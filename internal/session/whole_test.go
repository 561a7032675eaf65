package session_test

import (
	"fmt"
	"testing"
)

func TestThePodHasBranchesAndTags(t *testing.T) {
	t.Parallel()
	w := newWorld(t, twoFiles())
	w.sh(
		w.top,
		`mv repo origin; git -C origin tag -a v1.2.3 -m Release; git -C origin branch -m trunk; git clone -q origin repo
		cd repo; git switch -qc feature; git branch -qD trunk; git branch private; git commit -q --allow-empty -m Feature`,
	)
	s := w.start("s")
	const look = "git for-each-ref --format='%(refname:short)' refs/heads refs/tags | xargs; git describe --abbrev=0; " +
		"git log --format=%s origin/HEAD..feature | xargs"
	if got := w.agent(s, look); got != "feature omh/s trunk v1.2.3\nv1.2.3\nFeature" {
		t.Errorf("the pod has %q", got)
	}

	w.agent(s, "git tag mine; git gc -q")
	w.sh(w.repo, "git tag -a v2 -m Release; git tag -d v1.2.3; git commit -q --allow-empty -m Later")
	w.must(w.resume("s"))
	if got := w.agent(s, look); got != "feature omh/s trunk mine v2\nv2\nLater Feature" {
		t.Errorf("the pod now has %q", got)
	}
	w.want(w.repo, "git tag", "v2")
	w.succeeds("rm")
}

func TestSubmodulesFollowTheBranchAndKeepTheirEdits(t *testing.T) {
	t.Parallel()
	w := newWorld(t, twoFiles())
	w.sh(w.top, `git() { command git -c protocol.file.allow=always "$@"; }
		for name in inner lib; do git init -q $name; echo $name > $name/file; git -C $name add .; done
		git -C inner commit -qm Inner; git -C lib submodule -q add ../inner; git -C lib commit -qm Lib
		cd repo; git submodule -q add ../lib; git submodule -q update --init --recursive; git commit -qm Submodule`)
	s := w.start("s")
	w.agent(s, "echo agent > a; git add -A; git commit -qm Beside")
	w.succeeds("ls")
	w.want(s.Dir(), "cat lib/file lib/inner/file; git status --porcelain", "lib\ninner")

	w.sh(w.repo, "echo newer > lib/file; git -C lib commit -qam Newer; git commit -qam Bump")
	w.succeeds("sync")
	w.want(s.Dir(), "cat lib/file", "newer")

	w.agent(s, "echo patched > lib/file; echo new > lib/inner/new")
	w.succeeds("merge", "edits inside a submodule stay in the session, and are not merged: lib/file, lib/inner/new")
	w.refuses("rm", "edits inside a submodule")
	w.sh(w.repo, "echo newest > lib/file; git -C lib commit -qam Newest; git commit -qam Bump")
	w.succeeds("sync", "the submodule lib stays at")
	w.want(s.Dir(), "cat lib/file", "patched")

	w.agent(s, "echo newer > lib/file; rm lib/inner/new")
	w.sh(w.repo, "git rm -q lib; git commit -qm Drop; git checkout -q HEAD~ -- .gitmodules lib")
	w.sh(w.repo, "git -c protocol.file.allow=always submodule -q update --init --recursive")
	w.succeeds("sync")
	w.want(s.Dir(), "git status --porcelain; ls", "a\nb")
}

func TestGitCrypt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, twoFiles())
	w.sh(w.repo, `git-crypt init; echo 'secret filter=git-crypt' > .gitattributes; echo plain > secret
		git add -A; git commit -qm Secret`)
	seen := func() string {
		store := w.store(nil)
		config, err := store.Config(t.Context())
		w.must(err)
		return fmt.Sprint(store.FilterNotices(t.Context(), config))
	}
	w.wantIn(seen(), "decrypted", "secret")
	s := w.start("s")
	w.turn(s, "echo more >> secret")
	w.succeeds("undo")
	w.succeeds("redo")
	w.succeeds("merge")
	w.want(w.repo, "cat secret; git grep -l plain $(git for-each-ref --format='%(objectname)') || true", "plain\nmore")

	w.sh(w.repo, "git-crypt lock")
	w.wantIn(seen(), "encrypted, since your checkout is locked")
}
