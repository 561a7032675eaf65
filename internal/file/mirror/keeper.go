package mirror

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-omh/git-omh/internal/file/agentdir"
)

// largestPulled keeps one file, which may be all holes, from filling the host's disk.
const largestPulled = 2 << 30

// A Keeper serves the copies.
type Keeper struct {
	// Files holds each copy under the host's path, and State what has been agreed.
	Files, State string
}

// Serve answers one call of a Host.
func (k Keeper) Serve(ctx context.Context, conn net.Conn) error {
	c := newChannel(conn)
	var asked request
	if err := c.Decode(&asked); err != nil {
		return err
	}
	if asked.Operation == fetch {
		go stopWritingAtEnd(conn)
	}
	answer, err := k.answer(ctx, c, asked)
	if err != nil && asked.Operation == fetch {
		return err // the host is reading files, and would take a reply for one
	} else if err != nil {
		answer.Error = err.Error()
	}
	if err := errors.Join(c.Encode(answer), c.out.Flush()); err != nil {
		return err
	}
	if answer.Error != "" {
		_, _ = io.Copy(io.Discard, conn) // the host reads the reply once it has sent all
	}
	return nil
}

// stopWritingAtEnd frees the trees when the host gives up a fetch. A stream would only stop taking more.
func stopWritingAtEnd(conn net.Conn) {
	_, _ = io.Copy(io.Discard, conn)
	_ = conn.SetWriteDeadline(time.Now())
}

func (k Keeper) pathOf(hostPath string) string { return below(k.Files, hostPath) }

func (k Keeper) answer(ctx context.Context, c channel, asked request) (answer reply, err error) {
	if asked.Operation == move && len(asked.Paths) != 2 || asked.Operation == list && len(asked.Paths) != 1 {
		return answer, errors.New("invalid request")
	}
	switch asked.Operation {
	case move:
		return answer, k.move(asked.Paths[0], asked.Paths[1])
	case remove:
		for _, dir := range asked.Paths {
			if err := k.remove(dir); err != nil {
				return answer, err
			}
		}
		return answer, nil
	case list:
		entries, err := os.ReadDir(k.pathOf(asked.Paths[0]))
		for _, entry := range entries {
			answer.Names = append(answer.Names, entry.Name())
		}
		return answer, unlessAbsent(err)
	}

	return k.exchange(ctx, c, asked)
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// remove forgets first, so that a half-removed copy is never taken for the agent's deletions.
func (k Keeper) remove(dir string) error {
	if err := forget(k.State, dir); err != nil {
		return err
	}
	return agentdir.Dir(k.pathOf(dir)).RemoveAll()
}

func (k Keeper) move(from, to string) error {
	if info, err := os.Lstat(k.pathOf(from)); err != nil || !info.IsDir() {
		return unlessAbsent(err)
	}
	if err := errors.Join(k.remove(to), os.MkdirAll(filepath.Dir(k.pathOf(to)), 0o755)); err != nil {
		return err
	}
	return os.Rename(k.pathOf(from), k.pathOf(to))
}

// A keptTree is a copy that is locked for one call.
type keptTree struct {
	treeRequest
	*folder
	result treeReply
}

func (k Keeper) exchange(ctx context.Context, c channel, asked request) (answer reply, err error) {
	var copies []*keptTree
	for _, tree := range asked.Trees {
		m, unlock, err := recall(ctx, k.State, tree.Path)
		if err != nil {
			return answer, err
		}
		defer unlock()
		one := &keptTree{treeRequest: tree, folder: newFolder(m, k.pathOf(tree.Path), tree.IsFile, tree.Omit)}
		defer one.close()

		// Files that are missing from a copy which the keeper has never seen were not deleted by anyone.
		if !one.exists() || len(m.Agreed) == 0 {
			m.adopt(nil)
			one.result.Gone = tree.Continues && asked.Operation != fetch
		}
		copies = append(copies, one)
	}

	for _, one := range copies {
		switch {
		case asked.Operation == survey && !one.result.Gone && one.exists():
			one.result = k.survey(ctx, one.folder, one.treeRequest)
		case asked.Operation == fetch && err == nil:
			err = serveFetch(c, one.folder, one.treeRequest)
		}
	}
	if asked.Operation == store {
		err = serveStore(c, copies)
	}
	for _, one := range copies {
		err = errors.Join(err, one.save())
		answer.Trees = append(answer.Trees, one.result)
	}
	return answer, err
}

func (k Keeper) survey(ctx context.Context, f *folder, tree treeRequest) (r treeReply) {
	if tree.Adopt {
		f.adopt(tree.Agreed)
	} else if f.Agreed.digest() != tree.Digest {
		return treeReply{Lost: true}
	}
	f.largest = largestPulled
	skip := tree.Leave
	if tree.GitDir != "" {
		skip = append(skip, ignoredByAgent(ctx, f.root, agentdir.Dir(k.pathOf(tree.GitDir)))...)
	}
	r.Changes, r.Stuck = f.changes(skip)
	return r
}

// serveFetch takes it that the files arrive. If they don't, the digests differ, and the host says what it has.
func serveFetch(c channel, f *folder, tree treeRequest) error {
	sent, err := f.send(c, tree.Wanted, true)
	for _, agreed := range []listing{sent, tree.Settled} {
		for name, e := range agreed {
			f.agree(name, e)
		}
	}
	return err
}

// serveStore places nothing until every tree has come, and a git directory only after its worktree.
// An agent that had the new commit and the old files would revert the one by committing the others.
func serveStore(c channel, copies []*keptTree) error {
	var gitDirs []string
	deliveries := make([]*delivery, len(copies))
	for i, one := range copies {
		deliveries[i] = one.expect()
		defer deliveries[i].discard()
		if err := deliveries[i].receive(c); err != nil {
			return err
		}
		gitDirs = append(gitDirs, one.GitDir)
	}
	for _, isGitDir := range []bool{false, true} {
		for i, one := range copies {
			if !one.result.Gone && slices.Contains(gitDirs, one.Path) == isGitDir {
				one.result.Refused = deliveries[i].place(rule{overwrite: one.OneWay}).refused
				one.result.Stuck = deliveries[i].stuck
			}
		}
	}
	return nil
}
