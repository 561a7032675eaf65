package mirror

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A rule says what becomes of a file that is not as the sender expected.
type rule struct {
	// overwrite replaces it. With keepIn set it is moved there. With neither it stays, and the change is refused.
	overwrite bool
	keepIn    string
}

// An outcome is how a delivery went, by names in the tree.
type outcome struct {
	refused   []string
	conflicts []Conflict
}

var errChanged = errors.New("it has changed")

// place makes the changes: deletions first, from the inside out, so that a file can take a folder's place.
func (d *delivery) place(r rule) (o outcome) {
	slices.SortFunc(d.arrivals, func(a, b arrival) int {
		switch aGoes, bGoes := a.entry.Kind == absent, b.entry.Kind == absent; {
		case aGoes && bGoes:
			return strings.Compare(b.name, a.name)
		case aGoes:
			return -1
		case bGoes:
			return 1
		}
		return strings.Compare(a.name, b.name)
	})
	for _, a := range d.arrivals {
		kept, err := d.placeOne(a, r)
		if kept != "" {
			o.conflicts = append(o.conflicts, Conflict{a.name, kept})
		}
		switch {
		case err == nil:
			d.agree(a.name, a.entry)
		case !errors.Is(err, errChanged):
			d.stuck = append(d.stuck, Stuck{a.name, err.Error()})
		case r.keepIn != "" && a.entry.Kind == absent:
			d.agree(a.name, a.entry) // an edit outweighs a deletion, and goes back with the next push
		default:
			o.refused = append(o.refused, a.name)
		}
	}
	return o
}

func (d *delivery) placeOne(a arrival, r rule) (kept string, err error) {
	if a.name == "." {
		_, err := d.dir(".", true)
		return "", err
	}
	found, err := d.look(a.name)
	if err != nil || found == a.entry {
		return "", err
	}
	displaces := r.keepIn != "" && a.entry.Kind != absent
	if found != a.expected && !r.overwrite && !displaces {
		return "", errChanged
	}

	if displaces && found.Kind == absent {
		if kept, err = d.clearWay(a.name, r.keepIn); err != nil {
			return "", err
		}
	}
	dir, err := d.dir(path.Dir(a.name), true)
	if err != nil {
		return kept, fmt.Errorf("its folder can't be made: %w", err)
	}
	switch {
	case found.Kind == directory:
		kept, err = d.clearFolder(dir, a, r)
	case r.overwrite && a.entry.Kind == regular:
		return "", unix.Renameat(unix.AT_FDCWD, a.content, dir.fd(), path.Base(a.name)) // it may be in use
	case kept == "":
		kept, err = d.clearFile(dir, a, r)
	}
	if err == nil {
		dir, err = d.dir(path.Dir(a.name), true)
	}
	if err != nil {
		return kept, err
	}
	return kept, dir.create(a)
}

// clearWay keeps a file that stands where one of name's folders must be.
func (d *delivery) clearWay(name, keepIn string) (kept string, err error) {
	for name = path.Dir(name); name != "."; name = path.Dir(name) {
		found, err := d.look(name)
		if err != nil || found.Kind == directory {
			return "", err
		}
		if found.Kind != absent {
			parent, err := d.dir(path.Dir(name), false)
			if err != nil {
				return "", err
			}
			return keep(parent.fd(), path.Base(name), keepIn, name)
		}
	}
	return "", nil
}

// create fails if a file has appeared in the place meanwhile.
func (d *openDir) create(a arrival) (err error) {
	switch base := path.Base(a.name); a.entry.Kind {
	case regular:
		err = unix.Linkat(unix.AT_FDCWD, a.content, d.fd(), base, 0)
	case symlink:
		err = unix.Symlinkat(a.content, d.fd(), base)
	case directory:
		err = d.mkdir(base)
	}
	if errors.Is(err, fs.ErrExist) {
		return errChanged
	}
	return err
}

// clearFolder removes a folder only if it is empty. Whatever is still in it was never agreed on.
func (d *delivery) clearFolder(parent *openDir, a arrival, r rule) (kept string, err error) {
	defer d.close()
	base := path.Base(a.name)
	err = unix.Unlinkat(parent.fd(), base, unix.AT_REMOVEDIR)
	switch {
	case !errors.Is(err, unix.ENOTEMPTY):
		return "", err
	case a.entry.Kind == absent:
		return "", nil
	case r.keepIn != "":
		return keep(parent.fd(), base, r.keepIn, a.name)
	case r.overwrite:
		_, err = keep(parent.fd(), base, d.waiting, a.name)
		return "", err
	}
	return "", errChanged
}

// clearFile moves a file aside, and only then compares it, so that an edit made at the last moment is kept.
func (d *delivery) clearFile(parent *openDir, a arrival, r rule) (kept string, err error) {
	base, aside := path.Base(a.name), filepath.Join(d.waiting, "aside")
	if err := os.MkdirAll(d.waiting, 0o755); err != nil {
		return "", err
	}
	err = unix.Renameat(parent.fd(), base, unix.AT_FDCWD, aside)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	delete(parent.names, base)

	moved := newFolder(&memory{Seen: map[string]sighting{}}, aside, true, nil)
	defer moved.close()
	was, err := moved.look(moved.only)
	switch {
	case r.overwrite || err == nil && (was == a.expected || was.Kind == absent):
		return "", os.RemoveAll(aside)
	case r.keepIn != "" && a.entry.Kind != absent:
		kept, err = keep(unix.AT_FDCWD, aside, r.keepIn, a.name)
		if err == nil {
			return kept, nil
		}
	default:
		err = errChanged
	}
	return "", errors.Join(err, unix.Renameat(unix.AT_FDCWD, aside, parent.fd(), base))
}

// keep moves the file that the tree calls name to a new folder below dir, and returns its new path.
func keep(fromDir int, from, dir, name string) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	own, err := os.MkdirTemp(dir, "")
	if err != nil {
		return "", err
	}
	kept := filepath.Join(own, path.Base(name))
	if err := unix.Renameat(fromDir, from, unix.AT_FDCWD, kept); err != nil {
		return "", err
	}
	return kept, nil
}
