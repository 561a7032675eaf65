//go:build !linux

package unixsock

import (
	"io/fs"
	"os"
	"path/filepath"
)

// shortenDir goes through a symlink in a private folder, as there is no /proc.
func shortenDir(dir string) (short string, release func(), err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", nil, err
	}
	private, err := os.MkdirTemp("/tmp", "omh")
	if err != nil {
		return "", nil, err
	}
	short, release = filepath.Join(private, "d"), func() { _ = os.RemoveAll(private) }
	if err := os.Symlink(dir, short); err != nil {
		release()
		return "", nil, err
	}
	return short, release, nil
}

// shortenSocket checks by name, since a socket can't be held open here.
func shortenSocket(path string) (short string, release func(), err error) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", nil, err
	}
	if info.Mode().Type() != fs.ModeSocket {
		return "", nil, errNotSocket
	}
	dir, release, err := shortenDir(filepath.Dir(path))
	return filepath.Join(dir, filepath.Base(path)), release, err
}
