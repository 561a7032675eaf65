package mirror

import (
	"bufio"
	"encoding/gob"
	"io"
	"io/fs"
	"time"
)

// Each connection carries one call: a request, any files for each tree in turn, and a reply. Both
// ends are the same build of omh, since the host sends the keeper its binary.

type operation uint8

const (
	// survey asks what has changed in the copies, and fetch for some of those files.
	survey operation = iota + 1
	fetch
	// store sends the host's changes.
	store
	move
	remove
	list
)

type request struct {
	Operation operation
	Trees     []treeRequest
	// Paths are for move, remove and list.
	Paths []string
}

type treeRequest struct {
	Path, GitDir   string
	IsFile, OneWay bool
	Omit, Leave    []string
	// Continues says that the host has agreed on something with this copy, and Digest on what.
	Continues bool
	Digest    hash
	// Agreed replaces the keeper's own, if Adopt is set.
	Adopt  bool
	Agreed listing
	// Wanted are the files to fetch, each with what the host has of it. Settled need no fetching.
	Wanted, Settled listing
}

type reply struct {
	Error string
	Trees []treeReply
	Names []string
}

type treeReply struct {
	// Gone says that there is no such copy, and Lost that the keeper remembers another agreement than the host.
	Gone, Lost bool
	Changes    listing
	// Refused are the files that a store left alone, since they had changed.
	Refused []string
	Stuck   []Stuck
}

// A piece is a part of one file. A piece with no name ends a tree's files.
type piece struct {
	Name string
	// Kept is the number of bytes at the start that the receiver has already.
	Kept int64
	Data []byte
	// More says that another piece of the file follows. Otherwise the rest describe the whole.
	More            bool
	Entry, Expected entry
	Mode            fs.FileMode
	Modified        time.Time
	// Failure says why the sender couldn't read it.
	Failure string
}

type channel struct {
	*gob.Encoder
	*gob.Decoder
	out *bufio.Writer
}

func newChannel(conn io.ReadWriter) channel {
	out := bufio.NewWriterSize(conn, 64<<10)
	return channel{gob.NewEncoder(out), gob.NewDecoder(conn), out}
}
