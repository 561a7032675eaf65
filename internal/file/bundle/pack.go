// Package bundle moves files and folders as a tar stream. Either end may be an agent's, so
// nothing is read or written outside the given folder, and no link is followed.
package bundle

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
	"time"
)

// A Packer writes one stream.
type Packer struct{ *tar.Writer }

// Add writes what root has at name, and all that is below it, under the name as.
// Sockets, pipes and devices hold nothing, and are passed over.
func (p Packer) Add(ctx context.Context, root *os.Root, name, as string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	info, err := root.Lstat(name)
	if err != nil {
		return err
	}
	if info.Mode().Type() == fs.ModeSymlink {
		link := header(tar.TypeSymlink, as, info)
		if link.Linkname, err = root.Readlink(name); err != nil {
			return err
		}
		return p.WriteHeader(link)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return nil
	}
	// It may have become a pipe since, and opening that would wait for a writer.
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if !info.IsDir() {
		return p.addFile(file, as)
	}
	names, err := file.Readdirnames(0)
	if err = errors.Join(err, p.WriteHeader(header(tar.TypeDir, as, info))); err != nil {
		return err
	}
	for _, inner := range names {
		err := p.Add(ctx, root, path.Join(name, inner), path.Join(as, inner))
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a running program's files come and go
			return err
		}
	}
	return nil
}

// AddContent writes a file that has this content.
func (p Packer) AddContent(content []byte, as string) error {
	entry := &tar.Header{Name: as, Mode: 0o644, Size: int64(len(content)), ModTime: time.Now().Truncate(time.Second)}
	if err := p.WriteHeader(entry); err != nil {
		return err
	}
	_, err := p.Write(content)
	return err
}

func (p Packer) addFile(file *os.File, as string) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	entry := header(tar.TypeReg, as, info)
	entry.Size = info.Size()
	if err := p.WriteHeader(entry); err != nil {
		return err
	}
	_, err = io.CopyN(p, file, entry.Size)
	if errors.Is(err, io.EOF) {
		return &fs.PathError{Op: "read", Path: file.Name(), Err: errors.New("it shrank while it was copied")}
	}
	return err
}

// header leaves out the owner. Only the PAX format keeps a time exactly.
func header(kind byte, name string, info fs.FileInfo) *tar.Header {
	return &tar.Header{
		Typeflag: kind,
		Name:     name,
		Mode:     int64(info.Mode().Perm()),
		ModTime:  info.ModTime(),
		Format:   tar.FormatPAX,
	}
}

// Stream returns what fill packs, as it is read. The caller closes it, which stops fill.
func Stream(fill func(Packer) error) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() {
		packer := Packer{tar.NewWriter(writer)}
		err := fill(packer)
		if err == nil {
			err = packer.Close()
		}
		writer.CloseWithError(err)
	}()
	return reader
}

// Copy gives the folder to what the folder from has at name, with its links as they are.
func Copy(ctx context.Context, from, to, name string) error {
	source, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer source.Close()
	stream := Stream(func(p Packer) error { return p.Add(ctx, source, name, name) })
	defer stream.Close()
	_, err = Unpack(stream, to, true)
	return err
}
