package client

import (
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// interruptible returns a reader of in that takes nothing more once release is
// called. A read left waiting on a terminal would swallow the user's next line.
func interruptible(in io.Reader) (reader io.Reader, release func()) {
	if in == nil {
		return strings.NewReader(""), func() {}
	}
	file, isFile := in.(*os.File)
	if !isFile {
		return in, func() {}
	}
	released, releaser, err := os.Pipe()
	if err != nil {
		return in, func() {}
	}
	r := &fileReader{file: file, released: released}
	return r, func() {
		_ = releaser.Close()
		r.waiting.Lock()
		defer r.waiting.Unlock()
		_ = released.Close()
	}
}

type fileReader struct {
	file *os.File
	// released becomes readable when its other end closes.
	released *os.File
	waiting  sync.Mutex
}

func (r *fileReader) Read(buffer []byte) (int, error) {
	if !r.wait() {
		return 0, os.ErrClosed
	}
	return r.file.Read(buffer)
}

// wait reports whether to read. It uses select, as poll doesn't work on a terminal in macOS.
func (r *fileReader) wait() bool {
	r.waiting.Lock()
	defer r.waiting.Unlock()
	input, released := int(r.file.Fd()), int(r.released.Fd())
	if input < 0 || released < 0 {
		return false
	}
	for max(input, released) < unix.FD_SETSIZE {
		var ready unix.FdSet
		ready.Set(input)
		ready.Set(released)
		if _, err := unix.Select(max(input, released)+1, &ready, nil, nil, nil); !errors.Is(err, unix.EINTR) {
			return err != nil || !ready.IsSet(released)
		}
	}
	return true
}
