package bundle

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
)

// Unpack writes a stream's files and folders into dir, and its links if withLinks is set. It replaces
// nothing, and returns the names of what it left out.
func Unpack(stream io.Reader, dir string, withLinks bool) (skipped []string, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return skipped, err
	}
	defer root.Close()
	for entries := tar.NewReader(stream); ; {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return skipped, nil
		} else if err != nil {
			return skipped, err
		}
		name := path.Clean(entry.Name)
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return skipped, err
		}
		// Whoever unpacks must be able to fill a folder, and to delete it.
		perm := fs.FileMode(entry.Mode).Perm()
		switch {
		case entry.Typeflag == tar.TypeDir:
			err = root.MkdirAll(name, perm|0o700)
		case entry.Typeflag == tar.TypeReg:
			err = create(root, name, perm|0o400, entries)
			if err == nil {
				err = root.Chtimes(name, entry.ModTime, entry.ModTime)
			}
		case entry.Typeflag == tar.TypeSymlink && withLinks:
			err = root.Symlink(entry.Linkname, name)
		default:
			skipped = append(skipped, name)
		}
		if err != nil {
			return skipped, err
		}
	}
}

func create(root *os.Root, name string, perm fs.FileMode, content io.Reader) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
