package agentdir

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// Fingerprint digests the named files as they are on disk: their bytes, whether they
// are executable, and where a link leads. A file that is missing counts as that.
func (d Dir) Fingerprint(names []string) string {
	digest := sha256.New()
	_ = d.with(func(root *os.Root) error { // a folder that is gone digests as no files
		for _, name := range names {
			fmt.Fprintf(digest, "%q %q\n", name, describe(root, name))
		}
		return nil
	})
	return fmt.Sprintf("%x", digest.Sum(nil))
}

func describe(root *os.Root, name string) string {
	info, err := root.Lstat(name)
	switch {
	case err != nil:
		return "missing"
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := root.Readlink(name)
		return "link " + target
	case !info.Mode().IsRegular():
		return info.Mode().Type().String()
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "unreadable"
	}
	defer file.Close()
	content := sha256.New()
	if _, err := io.CopyN(content, file, info.Size()); err != nil {
		return "unreadable"
	}
	return fmt.Sprintf("%x %t", content.Sum(nil), info.Mode()&0o100 != 0)
}
