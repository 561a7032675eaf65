package agentdir

import (
	"io/fs"
	"os"
	"slices"
	"time"
)

// An Entry is a regular file in the folder.
type Entry struct {
	Name     string
	Modified time.Time
}

// Newest lists the regular files that match a glob, the last to be modified first.
func (d Dir) Newest(pattern string) []Entry {
	var entries []Entry
	_ = d.with(func(root *os.Root) error {
		names, err := fs.Glob(root.FS(), pattern)
		for _, name := range names {
			info, err := root.Lstat(name)
			if err == nil && info.Mode().IsRegular() {
				entries = append(entries, Entry{name, info.ModTime()})
			}
		}
		return err
	})
	slices.SortFunc(entries, func(a, b Entry) int { return b.Modified.Compare(a.Modified) })
	return entries
}
