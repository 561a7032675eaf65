package mirror

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"path"
)

const pieceSize = 256 << 10

// send writes these files as they are now, and returns their entries. Each name comes with what the other side
// has of it. If tails is set and that is the file's start, as with a log, only the rest is sent.
func (f *folder) send(c channel, theirs listing, tails bool) (listing, error) {
	sent, buffer := listing{}, make([]byte, pieceSize)
	for _, name := range theirs.names() {
		last := piece{Name: name, Expected: theirs[name]}
		var unreadable error
		if !f.holds(name) {
			unreadable = errors.New("it is not in the tree")
		} else {
			last.Entry, unreadable = f.look(name)
		}

		switch {
		case unreadable != nil:
		case last.Entry.Kind == symlink:
			unreadable = f.readLinkInto(&last)
		case last.Entry.Kind == regular:
			var err error
			if unreadable, err = f.sendContent(c, &last, buffer, tails); err != nil {
				return nil, err
			}
		}
		if errors.Is(unreadable, fs.ErrNotExist) { // it has gone since the look
			last.Entry, last.Data, unreadable = entry{}, nil, nil
		}
		if unreadable != nil {
			last.Failure = unreadable.Error()
		} else {
			sent[name] = last.Entry
		}
		if err := c.Encode(last); err != nil {
			return nil, err
		}
	}
	return sent, c.Encode(piece{})
}

func (f *folder) readLinkInto(p *piece) error {
	dir, err := f.dir(path.Dir(p.Name), false)
	if err != nil {
		return err
	}
	target, err := dir.readLink(path.Base(p.Name))
	p.Data, p.Entry = []byte(target), linkEntry(target)
	return err
}

// sendContent sends all of a file but its last piece, which it fills in.
func (f *folder) sendContent(c channel, last *piece, buffer []byte, tails bool) (unreadable, err error) {
	dir, unreadable := f.dir(path.Dir(last.Name), false)
	if unreadable != nil {
		return unreadable, nil
	}
	file, info, unreadable := dir.openFile(path.Base(last.Name))
	if unreadable != nil {
		return unreadable, nil
	}
	defer file.Close()

	sum, size := sha256.New(), int64(0)
	if had := last.Expected; tails && had.Kind == regular && had.Size < info.Size() {
		_, _ = io.CopyN(sum, file, had.Size) // a short read gives another hash
		if hash(sum.Sum(nil)) == had.Hash {
			size, last.Kept = had.Size, had.Size
		} else {
			sum.Reset()
		}
	}

	// A file that keeps growing is sent as far as it had got.
	content := io.NewSectionReader(file, size, info.Size()-size)
	for {
		count, err := io.ReadFull(content, buffer)
		sum.Write(buffer[:count])
		size += int64(count)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			last.Data, last.Mode, last.Modified = buffer[:count], info.Mode().Perm(), info.ModTime()
			last.Entry = fileEntry(info.Mode(), size, sum.Sum(nil))
			return nil, nil
		} else if err != nil {
			return err, nil
		}
		if err := c.Encode(piece{Name: last.Name, Kept: last.Kept, Data: buffer, More: true}); err != nil {
			return nil, err
		}
	}
}
