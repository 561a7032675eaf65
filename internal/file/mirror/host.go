package mirror

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Host is the side that has the originals, and starts each exchange.
type Host struct {
	// State returns the folder that holds what has been agreed with one keeper about a path, and all below it.
	State func(path string) string
	// Dial connects to that keeper.
	Dial func(context.Context) (io.ReadWriteCloser, error)
}

// A side is a tree that is locked for an exchange.
type side struct {
	Tree
	*folder
}

func (s side) request() treeRequest {
	return treeRequest{
		Path: s.Path, GitDir: s.GitDir, IsFile: s.only != "", OneWay: s.OneWay, Omit: s.Omit, Leave: s.Leave,
		Continues: len(s.Agreed) > 0,
	}
}

func (r *Report) addStuck(s side, stuck []Stuck) {
	for _, one := range stuck {
		r.Stuck = append(r.Stuck, Stuck{filepath.Join(s.root, one.Path), one.Reason})
	}
}

// exchange locks the trees for do, and stores what was agreed even if that fails halfway.
func (h Host) exchange(ctx context.Context, trees []Tree, do func([]side, *Report) error) (report Report, err error) {
	// One order of locking keeps two processes from waiting for each other.
	trees = slices.SortedFunc(slices.Values(trees), func(a, b Tree) int { return strings.Compare(a.Path, b.Path) })
	trees = slices.CompactFunc(trees, func(a, b Tree) bool { return a.Path == b.Path })

	var sides []side
	for _, tree := range trees {
		m, unlock, err := recall(ctx, h.State(tree.Path), tree.Path)
		if err != nil {
			return report, err
		}
		defer unlock()
		info, err := os.Stat(tree.Path)
		f := newFolder(m, tree.Path, err == nil && !info.IsDir(), tree.Omit)
		defer f.close()
		sides = append(sides, side{tree, f})
	}

	err = do(sides, &report)
	for _, s := range sides {
		err = errors.Join(err, s.save())
	}
	return report, err
}

// call makes one round trip. send and receive, if set, carry files after the request and before the reply.
func (h Host) call(ctx context.Context, asked request, send, receive func(channel) error) (answer reply, err error) {
	conn, err := h.Dial(ctx)
	if err != nil {
		return answer, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	c := newChannel(conn)
	err = c.Encode(asked)
	if err == nil && send != nil {
		err = send(c)
	}
	if err == nil {
		err = c.out.Flush()
	}
	if err == nil && receive != nil {
		err = receive(c)
	}
	if err == nil {
		err = c.Decode(&answer)
	}
	switch {
	case ctx.Err() != nil:
		return answer, ctx.Err()
	case err != nil:
		return answer, fmt.Errorf("the copying stopped halfway: %w", err)
	case answer.Error != "":
		return answer, fmt.Errorf("the keeper of the copies failed: %.500q", answer.Error)
	case len(answer.Trees) != len(asked.Trees):
		return answer, errors.New("invalid reply from the keeper of the copies")
	}
	return answer, nil
}

// Move renames the copy of a folder, if there is one, in place of whatever has the new name.
func (h Host) Move(ctx context.Context, from, to string) error {
	_, err := h.call(ctx, request{Operation: move, Paths: []string{from, to}}, nil, nil)
	return err
}

// Delete removes the copies of these folders, and of all below them.
func (h Host) Delete(ctx context.Context, dirs ...string) error {
	_, err := h.call(ctx, request{Operation: remove, Paths: dirs}, nil, nil)
	// Even after a failure the copies may be gone, and what is forgotten is only sent again.
	for _, dir := range dirs {
		err = errors.Join(err, forget(h.State(dir), dir))
	}
	return err
}

// List returns the names in the copy of a folder.
func (h Host) List(ctx context.Context, dir string) ([]string, error) {
	answer, err := h.call(ctx, request{Operation: list, Paths: []string{dir}}, nil, nil)
	names := slices.DeleteFunc(answer.Names, func(name string) bool {
		return name == "." || strings.Contains(name, "/") || !validName(name, nil)
	})
	return names, err
}
