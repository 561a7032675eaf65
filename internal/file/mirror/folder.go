package mirror

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// A folder is one side of a tree. A tree that is a single file is that file's folder, with only it in view.
type folder struct {
	*memory
	root string
	// only is the name of that single file.
	only string
	omit []string
	// largest, if set, is the size beyond which a file isn't read.
	largest int64

	// open holds the folders on the way to the last file, since files are taken in order.
	open map[string]*openDir
}

type openDir struct {
	*os.File
	// names are as the file system spells them.
	names map[string]bool
}

func (d *openDir) fd() int { return int(d.Fd()) }

func newFolder(m *memory, tree string, isFile bool, omit []string) *folder {
	f := &folder{memory: m, root: tree, omit: omit, open: map[string]*openDir{}}
	if isFile {
		f.root, f.only = filepath.Dir(tree), filepath.Base(tree)
	}
	return f
}

func (f *folder) exists() bool {
	_, err := os.Stat(filepath.Join(f.root, f.only))
	return !errors.Is(err, fs.ErrNotExist)
}

func (f *folder) holds(name string) bool {
	return validName(name, f.omit) && (f.only == "" || name == f.only)
}

// close lets go of the open folders, as it must after one has been moved or removed.
func (f *folder) close() {
	for _, dir := range f.open {
		dir.Close()
	}
	clear(f.open)
}

// errRespelt is met on a file system that ignores case, or how Unicode is composed.
var errRespelt = errors.New("this file system takes its name for another file's")

// dir opens a folder one step at a time, and follows no link. With create it makes what is missing.
func (f *folder) dir(name string, create bool) (*openDir, error) {
	if dir := f.open[name]; dir != nil {
		return dir, nil
	}
	const mostOpen = 64
	if len(f.open) > mostOpen {
		f.close()
	}
	fd, err := f.openFolder(name, create)
	if err != nil {
		return nil, err
	}
	f.open[name] = &openDir{File: os.NewFile(uintptr(fd), name)}
	return f.open[name], nil
}

func (f *folder) openFolder(name string, create bool) (fd int, err error) {
	const flags = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_CLOEXEC
	if name == "." {
		if create {
			if err := os.MkdirAll(f.root, 0o755); err != nil {
				return 0, err
			}
		}
		return unix.Open(f.root, flags, 0)
	}

	parent, err := f.dir(path.Dir(name), create)
	if err != nil {
		return 0, err
	}
	base := path.Base(name)
	_, err = parent.stat(base)
	if errors.Is(err, fs.ErrNotExist) && create {
		err = parent.mkdir(base)
	}
	if err != nil {
		return 0, err
	}
	return unix.Openat(parent.fd(), base, flags|unix.O_NOFOLLOW, 0)
}

func (d *openDir) mkdir(base string) error {
	if err := unix.Mkdirat(d.fd(), base, 0o755); err != nil {
		return err
	}
	if d.names != nil {
		d.names[base] = true
	}
	return nil
}

func (d *openDir) list() ([]string, error) {
	if _, err := d.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	names, err := d.Readdirnames(-1)
	d.names = make(map[string]bool, len(names))
	for i := range names {
		names[i] = spelling(names[i])
		d.names[names[i]] = true
	}
	slices.Sort(names)
	return names, err
}

// stat finds a file only under the very name that the folder lists it by.
func (d *openDir) stat(base string) (stat unix.Stat_t, err error) {
	if spelling(base) != base {
		return stat, errRespelt
	}
	if err := unix.Fstatat(d.fd(), base, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil || d.names[base] {
		return stat, err
	}
	if _, err := d.list(); err != nil {
		return stat, err
	}
	if d.names[base] {
		return stat, nil
	}
	// A file that has just gone is not listed either.
	if err := unix.Fstatat(d.fd(), base, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return stat, err
	}
	return stat, errRespelt
}

// openFile opens only a regular file, so that a FIFO can't hang it.
func (d *openDir) openFile(base string) (*os.File, fs.FileInfo, error) {
	fd, err := unix.Openat(d.fd(), base, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(fd), base)
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, nil, errors.New("it is no longer a file")
	}
	return file, info, nil
}

func (d *openDir) readLink(base string) (string, error) {
	target := make([]byte, unix.PathMax)
	size, err := unix.Readlinkat(d.fd(), base, target)
	if err != nil {
		return "", err
	}
	return string(target[:size]), nil
}

// A sighting is a file's entry, with the stamp that the file had when it was read.
type sighting struct {
	Stamp stamp
	Entry entry
}

type stamp struct {
	Inode                   uint64
	Size, Modified, Changed int64
}

// settleTime is the coarsest clock of a file system. A file that is newer can change again, and keep its stamp.
const settleTime = 2 * time.Second

// look returns what is at a path now. Sockets, FIFOs and devices count as nothing.
func (f *folder) look(name string) (entry, error) {
	dir, err := f.dir(path.Dir(name), false)
	if name == "." && err == nil {
		return entry{Kind: directory}, nil
	}
	var stat unix.Stat_t
	if err == nil {
		stat, err = dir.stat(path.Base(name))
	}
	// What would be below a file or a link is not there.
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		return entry{}, nil
	} else if err != nil {
		return entry{}, err
	}

	now := stamp{stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()}
	if seen, found := f.Seen[name]; found && seen.Stamp == now {
		return seen.Entry, nil
	}
	if f.largest > 0 && stat.Size > f.largest {
		return entry{}, fmt.Errorf("it is larger than %d GB", f.largest>>30)
	}
	e, err := dir.read(path.Base(name), stat)
	if errors.Is(err, fs.ErrNotExist) {
		return entry{}, nil // it has gone meanwhile, as a temporary file does
	}
	if err == nil && e.Kind == regular && time.Since(time.Unix(0, now.Changed)) > settleTime {
		f.Seen[name], f.changed = sighting{now, e}, true
	}
	return e, err
}

func (d *openDir) read(base string, stat unix.Stat_t) (entry, error) {
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return entry{Kind: directory}, nil
	case unix.S_IFLNK:
		target, err := d.readLink(base)
		return linkEntry(target), err
	case unix.S_IFREG:
		file, info, err := d.openFile(base)
		if err != nil {
			return entry{}, err
		}
		defer file.Close()
		sum := sha256.New()
		size, err := io.Copy(sum, io.LimitReader(file, info.Size()))
		return fileEntry(info.Mode(), size, sum.Sum(nil)), err
	}
	return entry{}, nil
}

func linkEntry(target string) entry { return entry{Kind: symlink, Hash: sha256.Sum256([]byte(target))} }

func fileEntry(mode fs.FileMode, size int64, sum []byte) entry {
	return entry{Kind: regular, Executable: mode&0o100 != 0, Size: size, Hash: hash(sum)}
}
