package mirror

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"github.com/git-omh/git-omh/internal/file/agentdir"
)

// An arrival is a change that has come whole, and is not yet in its place.
type arrival struct {
	name            string
	entry, expected entry
	// content is the waiting file's path, or a link's target.
	content string
}

// A delivery is one tree's arrivals. Nothing is put in place until all have come, so a cut link changes nothing.
type delivery struct {
	*folder
	// waiting is beside the tree: on its file system, and out of the agent's reach.
	waiting  string
	arrivals []arrival
	stuck    []Stuck
}

func (f *folder) expect() *delivery {
	tree := filepath.Join(f.root, f.only)
	d := &delivery{folder: f, waiting: filepath.Join(filepath.Dir(tree), "."+filepath.Base(tree)+".incoming")}
	d.discard()
	return d
}

func (d *delivery) discard() { _ = agentdir.Dir(d.waiting).RemoveAll() } // the next delivery tries again

// receive reads files up to the end of the tree's.
func (d *delivery) receive(c channel) error {
	for count := 0; ; count++ {
		var p piece
		if err := c.Decode(&p); err != nil {
			return err
		}
		if p.Name == "" {
			return nil
		}
		if !d.holds(p.Name) || p.Name == "." && p.Entry.Kind != directory && p.Failure == "" {
			return fmt.Errorf("the other side sent %.200q, which is not in the tree", p.Name)
		}

		content := string(p.Data)
		if p.More || p.Entry.Kind == regular {
			content = filepath.Join(d.waiting, strconv.Itoa(count))
			if err := d.receiveFile(c, &p, content); err != nil {
				return fmt.Errorf("receive %q: %w", p.Name, err)
			}
		}
		// The next exchange would take whatever the link leads to for the tree.
		if d.only != "" && p.Entry.Kind == symlink {
			p.Failure = "it has become a link"
		}
		if p.Failure != "" {
			d.stuck = append(d.stuck, Stuck{p.Name, p.Failure})
		} else {
			d.arrivals = append(d.arrivals, arrival{p.Name, p.Entry, p.Expected, content})
		}
	}
}

// receiveFile writes the file that begins with p, and leaves its last piece in p.
func (d *delivery) receiveFile(c channel, p *piece, waiting string) error {
	if err := os.MkdirAll(d.waiting, 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(waiting, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()

	sum := sha256.New()
	both, name := io.MultiWriter(file, sum), p.Name
	if p.Kept > 0 {
		d.copyStart(both, name, p.Kept)
	}
	for {
		if _, err := both.Write(p.Data); err != nil {
			return err
		}
		if !p.More {
			break
		}
		*p = piece{}
		if err := c.Decode(p); err != nil {
			return err
		}
		p.Name = name
	}
	if p.Failure == "" && (p.Entry.Kind != regular || hash(sum.Sum(nil)) != p.Entry.Hash) {
		p.Failure = "it changed while it was copied"
	}
	return errors.Join(file.Chmod(p.Mode.Perm()|0o400), file.Close(), os.Chtimes(waiting, p.Modified, p.Modified))
}

// copyStart leaves any failure to the check of the whole file's hash.
func (d *delivery) copyStart(to io.Writer, name string, size int64) {
	dir, err := d.dir(path.Dir(name), false)
	if err != nil {
		return
	}
	if file, _, err := dir.openFile(path.Base(name)); err == nil {
		_, _ = io.CopyN(to, file, size)
		file.Close()
	}
}
