package session

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"io"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// A stamp is a digest of files by their times, sizes and inodes, which is how git too tells that they are unchanged.
type stamp struct {
	digest hash.Hash
	// newest is the latest time at which one of them changed.
	newest time.Time
	buffer []byte
}

func newStamp() *stamp { return &stamp{digest: sha256.New()} }

func (st *stamp) text(texts ...string) {
	for _, text := range texts {
		_, _ = io.WriteString(st.digest, text+"\x00")
	}
}

// file adds one name in an open folder, without following a link. It reports whether that is a folder.
func (st *stamp) file(folder int, name string) (isFolder bool) {
	var stat unix.Stat_t
	_ = unix.Fstatat(folder, name, &stat, unix.AT_SYMLINK_NOFOLLOW) // an absent file is all zeros
	changed := time.Unix(stat.Ctim.Unix())
	if changed.After(st.newest) {
		st.newest = changed
	}
	st.buffer = append(append(st.buffer[:0], name...), 0)
	for _, n := range [...]int64{changed.UnixNano(), stat.Mtim.Nano(), stat.Size, int64(stat.Ino)} {
		st.buffer = binary.LittleEndian.AppendUint64(st.buffer, uint64(n))
	}
	_, _ = st.digest.Write(st.buffer)
	return stat.Mode&unix.S_IFMT == unix.S_IFDIR
}

func (st *stamp) files(paths ...string) {
	for _, path := range paths {
		st.file(unix.AT_FDCWD, path)
	}
}

// tree adds a folder and all below it, but doesn't enter a .git, or the folders in the sorted list closed.
func (st *stamp) tree(dir string, closed []string) {
	if st.file(unix.AT_FDCWD, dir) {
		st.enter(unix.AT_FDCWD, dir, "", closed)
	}
}

func (st *stamp) enter(parent int, name, prefix string, closed []string) {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		st.text(err.Error())
		return
	}
	folder := os.NewFile(uintptr(fd), name)
	defer folder.Close()
	names, _ := folder.Readdirnames(0) // a folder that is only partly read gives another digest
	for _, entry := range names {
		if !st.file(fd, entry) || entry == ".git" {
			continue
		}
		if _, isClosed := slices.BinarySearch(closed, prefix+entry); !isClosed {
			st.enter(fd, entry, prefix+entry+"/", closed)
		}
	}
}

// settledBy reports whether any change after that moment would show. Files are dated
// by a coarse clock, so one that changed just before could change again unseen.
func (st *stamp) settledBy(moment time.Time) bool {
	tick := 20 * time.Millisecond
	if st.newest.Nanosecond() == 0 {
		tick = 2 * time.Second // this file system keeps whole seconds
	}
	return st.newest.Add(tick).Before(moment)
}

func (st *stamp) sum() string { return hex.EncodeToString(st.digest.Sum(nil)) }
