package mirror

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mostSteps is how often an input may say "..". A sandbox is deeper, so even a faulty exchange stays inside it.
const mostSteps = 6

// A sandbox holds a tree, the folders that an exchange may use, and a file outside them.
type sandbox struct {
	*testing.T
	top, dir string
}

func newSandbox(t *testing.T, input string, files ...string) sandbox {
	if strings.Count(input, "..") > mostSteps || len(input) > 1000 {
		t.Skip()
	}
	top := t.TempDir()
	s := sandbox{t, top, top + strings.Repeat("/d", mostSteps)}
	for _, name := range append(files, "outside/file") {
		file := filepath.Join(s.dir, name)
		s.must(os.MkdirAll(filepath.Dir(file), 0o755))
		s.must(os.WriteFile(file, []byte("mine"), 0o644))
	}
	return s
}

func (s sandbox) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// allBut lists the sandbox's files with their content, apart from the given ones and what is below them.
func (s sandbox) allBut(names ...string) map[string]string {
	found := map[string]string{}
	s.must(filepath.WalkDir(s.top, func(file string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !slices.Contains(names, strings.TrimPrefix(file, s.dir+"/")):
			content, _ := os.ReadFile(file) // a folder has none
			found[file] = e.Type().String() + string(content)
		case e.IsDir():
			return fs.SkipDir
		}
		return nil
	}))
	return found
}

// pieces reads lines of KIND NAME DATA. KIND is a letter of "-fdl", in upper case if more of the file follows.
func (s sandbox) pieces(script string) (all []piece) {
	for line := range strings.SplitSeq(strings.ReplaceAll(script, " /", " "+s.dir+"/"), "\n") {
		words := append(strings.SplitN(line, " ", 3), "", "")
		letter := strings.ToLower(words[0])
		p := piece{Name: words[1], Data: []byte(words[2]), More: letter != words[0], Mode: 0o644}
		if p.Entry.Kind = kind(strings.Index("-fdl", letter)); p.Entry.Kind == regular || p.Entry.Kind == symlink {
			p.Entry.Hash = sha256.Sum256(p.Data)
		}
		all = append(all, p)
	}
	return all
}

// A recording plays the other side's messages, whatever it is told.
type recording struct {
	net.Conn
	io.Reader
}

func (r recording) Read(data []byte) (int, error)  { return r.Reader.Read(data) }
func (r recording) Write(data []byte) (int, error) { return len(data), nil }

// record plays first, the pieces, and a reply, of which the listener takes what it expects.
func (s sandbox) record(first any, pieces []piece) recording {
	var stream bytes.Buffer
	c := newChannel(&stream)
	if first != nil {
		s.must(c.Encode(first))
	}
	for _, p := range append(pieces, piece{}) {
		s.must(c.Encode(p))
	}
	s.must(c.Encode(reply{Trees: []treeReply{{}}}))
	s.must(c.out.Flush())
	conn, _ := net.Pipe()
	return recording{conn, &stream}
}

// scripts are for one exchange after another, with a bar between them.
func scripts() []string {
	return []string{
		"f a new\nd sub\nf sub/b new|- a", "f ../outside/file theirs", "f /outside/file theirs", "f .git/file theirs",
		"l link ../outside\nf link/file theirs", "l link /outside|f link/file theirs|- link/file",
		"l tree outside|f file theirs", "l a ../outside/file|f a theirs", "F a half\nl a ../outside", "l . outside",
	}
}

func FuzzAPullWritesOnlyInItsTree(f *testing.F) {
	for _, script := range scripts() {
		f.Add(script, false, true)
		f.Add(script, true, false)
	}
	f.Fuzz(func(t *testing.T, input string, isFile, keepsConflicts bool) {
		files := []string{"tree/a", "tree/.git/file"}
		if isFile {
			files = []string{"tree"}
		}
		s := newSandbox(t, input, files...)
		tree := Tree{Path: s.dir + "/tree", Omit: []string{".git"}}
		if keepsConflicts {
			tree.Conflicts = s.dir + "/conflicts"
		}
		before := s.allBut("tree", "state", "conflicts")

		for script := range strings.SplitSeq(input, "|") {
			pieces, changes := s.pieces(script), listing{}
			for _, p := range pieces {
				changes[p.Name] = p.Entry
			}
			calls := 0
			host := Host{State: func(string) string { return s.dir + "/state" }}
			host.Dial = func(context.Context) (io.ReadWriteCloser, error) {
				if calls++; calls%2 == 1 {
					return s.record(reply{Trees: []treeReply{{Changes: changes}}}, nil), nil
				}
				return s.record(nil, pieces), nil
			}
			_, _ = host.Pull(t.Context(), tree) // it may refuse
		}

		if after := s.allBut("tree", "state", "conflicts"); !maps.Equal(before, after) {
			t.Errorf("the files outside were %q, and are %q", before, after)
		}
		if omitted, _ := os.ReadFile(tree.Path + "/.git/file"); !isFile && string(omitted) != "mine" {
			t.Errorf("an omitted file now holds %q", omitted)
		}
	})
}

func FuzzTheKeeperWritesOnlyInItsVolume(f *testing.F) {
	for _, script := range scripts() {
		f.Add(uint8(store), "/tree", script, true)
	}
	for op := range list + 2 {
		f.Add(uint8(op), "../outside", "f file theirs", false)
		f.Add(uint8(op), "/tree,../outside", "f file theirs", false)
		f.Add(uint8(op), "", "", false)
	}
	f.Fuzz(func(t *testing.T, op uint8, paths, input string, oneWay bool) {
		s := newSandbox(t, paths+input, "files/tree/a")
		keeper := Keeper{Files: s.dir + "/files", State: s.dir + "/state"}
		before := s.allBut("files", "state")

		asked := request{Operation: operation(op), Paths: strings.FieldsFunc(paths, func(r rune) bool { return r == ',' })}
		tree, _, _ := strings.Cut(paths, ",")
		asked.Trees = []treeRequest{{Path: tree, OneWay: oneWay}}
		for script := range strings.SplitSeq(input, "|") {
			_ = keeper.Serve(t.Context(), s.record(asked, s.pieces(script))) // it may refuse
		}

		if after := s.allBut("files", "state"); !maps.Equal(before, after) {
			t.Errorf("the files outside were %q, and are %q", before, after)
		}
	})
}
