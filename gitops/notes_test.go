package gitops

import (
	"sync"
	"testing"
)

func TestTwentyWritersLoseNoPartOfANote(t *testing.T) {
	const writers, ref = 20, "refs/notes/test"
	repo := discover(t, sampleRepo(t))
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			err := repo.UpdateNote(t.Context(), ref, repo.EmptyTree(), "Add one",
				func(old []byte) ([]byte, error) { return append(old, 'x'), nil })
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if note, err := repo.ReadNote(t.Context(), ref, repo.EmptyTree()); err != nil || len(note) != writers {
		t.Errorf("got %q, %v", note, err)
	}
}
