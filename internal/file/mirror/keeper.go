package mirror

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/git-omh/git-omh/internal/file/agentdir"
)

// A Keeper serves the copies.
type Keeper struct {
	// Files holds each copy under the host's path, and State what has been agreed.
	Files, State string
}

// Serve answers one call of a Host.
func (k Keeper) Serve(ctx context.Context, conn io.ReadWriter) error {
	c := newChannel(conn)
	var asked request
	if err := c.Decode(&asked); err != nil {
		return err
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

func (k Keeper) copyOf(hostPath string) string {
	return filepath.Join(k.Files, filepath.Join("/", hostPath))
}

func (k Keeper) answer(ctx context.Context, c channel, asked request) (answer reply, err error) {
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
		entries, err := os.ReadDir(k.copyOf(asked.Paths[0]))
		for _, entry := range entries {
			answer.Names = append(answer.Names, entry.Name())
		}
		return answer, unlessAbsent(err)
	}

	for _, tree := range asked.Trees {
		result, err := k.answerTree(ctx, c, asked.Operation, tree)
		if err != nil {
			return answer, err
		}
		answer.Trees = append(answer.Trees, result)
	}
	return answer, nil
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
	return agentdir.Dir(k.copyOf(dir)).RemoveAll()
}

func (k Keeper) move(from, to string) error {
	if info, err := os.Lstat(k.copyOf(from)); err != nil || !info.IsDir() {
		return unlessAbsent(err)
	}
	if err := errors.Join(k.remove(to), os.MkdirAll(filepath.Dir(k.copyOf(to)), 0o755)); err != nil {
		return err
	}
	return os.Rename(k.copyOf(from), k.copyOf(to))
}

func (k Keeper) answerTree(ctx context.Context, c channel, op operation, tree treeRequest) (r treeReply, err error) {
	m, unlock, err := recall(ctx, k.State, tree.Path)
	if err != nil {
		return r, err
	}
	defer unlock()
	f := newFolder(m, k.copyOf(tree.Path), tree.IsFile, tree.Omit)
	defer f.close()

	// Files that are missing from a copy which the keeper has never seen were not deleted by anyone.
	isNew := !f.exists() || len(m.Agreed) == 0
	if isNew {
		m.adopt(nil)
	}
	r.Gone = isNew && tree.Continues && op != fetch

	switch op {
	case survey:
		if !r.Gone && f.exists() {
			r = k.survey(ctx, f, tree)
		}
	case fetch:
		err = serveFetch(c, f, tree)
	case store:
		err = serveStore(c, f, tree, &r)
	}
	if r.Gone || len(m.Agreed) == 0 && isNew {
		return r, errors.Join(err, unlessAbsent(os.Remove(m.file)))
	}
	return r, errors.Join(err, m.save())
}

func (k Keeper) survey(ctx context.Context, f *folder, tree treeRequest) (r treeReply) {
	if tree.Adopt {
		f.adopt(tree.Agreed)
	} else if f.Agreed.digest() != tree.Digest {
		return treeReply{Lost: true}
	}
	skip := tree.Leave
	if tree.GitDir != "" {
		skip = append(skip, ignoredByAgent(ctx, f.root, agentdir.Dir(k.copyOf(tree.GitDir)))...)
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

func serveStore(c channel, f *folder, tree treeRequest, r *treeReply) error {
	d := f.expect()
	defer d.discard()
	if err := d.receive(c); err != nil || r.Gone {
		return err
	}
	r.Refused = d.place(rule{overwrite: tree.OneWay}).refused
	r.Stuck = d.stuck
	return nil
}
