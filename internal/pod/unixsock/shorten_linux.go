package unixsock

import (
	"strconv"

	"golang.org/x/sys/unix"
)

func shortenDir(dir string) (short string, release func(), err error) {
	fd, err := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", nil, err
	}
	return throughProc(fd)
}

// shortenSocket holds the socket itself open, so it can't be swapped between the check and the dial.
func shortenSocket(path string) (short string, release func(), err error) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", nil, err
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil || stat.Mode&unix.S_IFMT != unix.S_IFSOCK {
		_ = unix.Close(fd)
		return "", nil, errNotSocket
	}
	return throughProc(fd)
}

func throughProc(fd int) (short string, release func(), err error) {
	return "/proc/self/fd/" + strconv.Itoa(fd), func() { _ = unix.Close(fd) }, nil
}
