package gitops

import "golang.org/x/sys/unix"

func renameExclusive(source string, folder int, name string) error {
	return unix.RenameatxNp(unix.AT_FDCWD, source, folder, name, unix.RENAME_EXCL)
}
