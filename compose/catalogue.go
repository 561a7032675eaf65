package compose

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// An offer is an entry that could be selected. Its content is read only if it is.
type offer struct {
	name, file string
	tier       Tier
	read       func() (string, error)
}

// A Catalogue is the user's entries, listed on first use.
type Catalogue map[Kind]func() listing

type listing struct {
	offers  []offer
	notices []notice.Notice
	err     error
}

// OpenCatalogue starts on the largest kinds at once, so that they are read while the caller waits for git.
func OpenCatalogue(h home.Home) Catalogue {
	c := Catalogue{}
	for _, kind := range Kinds() {
		c[kind] = sync.OnceValue(func() (l listing) {
			l.offers, l.notices, l.err = listCatalogue(h, kind)
			return l
		})
	}
	go base.Features()
	go c[Skills]()
	go func() {
		for _, rule := range c[Rules]().offers {
			_, _ = rule.read() // the composer is given the same fault
		}
	}()
	return c
}

// listCatalogue returns the catalogue's entries of one kind, in name order.
func listCatalogue(h home.Home, kind Kind) (offers []offer, notices []notice.Notice, err error) {
	dir := filepath.Join(h.Dir, string(kind))
	entries, err := readFolder(dir, h.Label(dir))
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		name, isEntry := entryName(kind, entry.Name())
		if kind == Skills {
			path = filepath.Join(path, "SKILL.md")
			isEntry = !entry.Type().IsRegular() && exists(path)
		}
		if kind == Plugins {
			isEntry = !entry.Type().IsRegular()
		}
		switch {
		case ignorable(entry.Name()):
		case !isEntry:
			notices = append(notices, notice.New("stray-file", "%s is not read: %s is kept as %s",
				h.Label(filepath.Join(dir, entry.Name())), "a "+kind.Noun(), kind.File("NAME")).
				Hinting("rename it, or move it away"))
		case entry.Type() == fs.ModeSymlink && !exists(path):
			notices = append(notices, notice.New("stray-file", "%s is a link to nothing", h.Label(path)).
				Hinting("repair the link, or remove it"))
		default:
			label := h.Label(path)
			// A rule is wanted twice, for its scopes and for its text.
			read := sync.OnceValues(func() (string, error) { return textfile.Read(path, label) })
			offers = append(offers, offer{name, label, FromCatalogue, read})
		}
	}
	slices.SortFunc(offers, byName)
	return offers, notices, err
}

func byName(a, b offer) int { return strings.Compare(a.name, b.name) }

func entryName(kind Kind, file string) (string, bool) {
	extension := filepath.Ext(file)
	if kind.IsFolder() {
		return file, true
	}
	return strings.TrimSuffix(file, extension), strings.EqualFold(extension, kind.extension())
}

func ignorable(file string) bool {
	return textfile.Litter(file) || strings.EqualFold(file, "README.md")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// readFolder lists a folder that may be absent, and refuses one past the limit without reading all of it.
func readFolder(dir, label string) ([]fs.DirEntry, error) {
	folder, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	return listOpened(folder, err, label)
}

func listOpened(folder *os.File, err error, label string) ([]fs.DirEntry, error) {
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var entries []fs.DirEntry
	if err == nil {
		defer folder.Close()
		entries, err = folder.ReadDir(textfile.MaxEntries + 1)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, notice.Errorf("%w", pathErr.Err).At(label, 0).
			Hinting("make it a folder that you can read, or remove it")
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(entries) > textfile.MaxEntries {
		return nil, tooMany(label)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func tooMany(label string) error {
	return notice.Errorf("more than the limit of 10,000 entries").At(label, 0).Hinting("move some away")
}
