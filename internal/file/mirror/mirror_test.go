package mirror_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/git-omh/git-omh/internal/file/mirror"
)

// A pair is a folder and its copy, with a link that can be cut.
type pair struct {
	t          *testing.T
	host       mirror.Host
	tree       mirror.Tree
	here, over string
	// budget is the number of bytes that the link carries before it is cut. A negative one never runs out.
	budget, carried, calls int
	serving                sync.WaitGroup
}

func newPair(t *testing.T) *pair {
	dir := t.TempDir()
	keeper := mirror.Keeper{Files: dir + "/volume/files", State: dir + "/volume/state"}
	p := &pair{t: t, here: dir + "/host/work", over: keeper.Files + dir + "/host/work", budget: -1}
	p.tree = mirror.Tree{Path: p.here, Omit: []string{".git"}, Conflicts: dir + "/conflicts"}
	p.host = mirror.Host{State: func(string) string { return dir + "/state" }, Dial: func(ctx context.Context) (io.ReadWriteCloser, error) {
		near, far := net.Pipe()
		p.calls++
		p.serving.Go(func() {
			defer far.Close()
			_ = keeper.Serve(ctx, far) // the host sees the same fault
		})
		return &meteredConn{near, p}, nil
	}}
	p.must(os.MkdirAll(p.here, 0o755))
	return p
}

type meteredConn struct {
	net.Conn
	*pair
}

func (c *meteredConn) carry(data []byte, move func([]byte) (int, error)) (int, error) {
	size := len(data)
	if c.budget >= 0 {
		size = min(size, c.budget)
	}
	if size == 0 {
		return 0, io.ErrClosedPipe
	}
	count, err := move(data[:size])
	c.carried += count
	if c.budget >= 0 {
		c.budget -= count
	}
	return count, err
}

func (c *meteredConn) Read(data []byte) (int, error) { return c.carry(data, c.Conn.Read) }

func (c *meteredConn) Write(data []byte) (int, error) {
	count, err := c.carry(data, c.Conn.Write)
	if err == nil && count < len(data) {
		err = io.ErrClosedPipe
	}
	return count, err
}

func (p *pair) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *pair) write(root, name, content string) {
	p.t.Helper()
	p.must(os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
	p.must(os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
}

func (p *pair) try(do func(context.Context, ...mirror.Tree) (mirror.Report, error)) (mirror.Report, error) {
	defer p.serving.Wait()
	return do(p.t.Context(), p.tree)
}

func (p *pair) sync() (all mirror.Report) {
	p.t.Helper()
	p.budget = -1
	pulled, err := p.try(p.host.Pull)
	p.must(err)
	pushed, err := p.try(p.host.Push)
	p.must(err)
	return mirror.Report{Conflicts: append(pulled.Conflicts, pushed.Conflicts...), Stuck: append(pulled.Stuck, pushed.Stuck...)}
}

// contents describes each file and link below root.
func contents(root string) map[string]string {
	found := map[string]string{}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(root, path)
		if err != nil {
			return nil
		}
		if target, err := os.Readlink(path); err == nil {
			found[name] = "-> " + target
		} else if info, _ := entry.Info(); info.Mode().IsRegular() {
			content, _ := os.ReadFile(path)
			found[name] = string(content) + strings.Repeat("*", int(info.Mode()>>6&1))
		}
		return nil
	})
	return found
}

func (p *pair) expect(root string, want map[string]string) {
	p.t.Helper()
	if got := contents(root); !maps.Equal(got, want) {
		p.t.Fatalf("%s has %q, want %q", root, got, want)
	}
}

func TestEveryKindOfFileGoesBothWays(t *testing.T) {
	p := newPair(t)
	p.write(p.here, ".git", "gitdir: elsewhere")
	p.write(p.here, "a/b/deep", "1")
	p.write(p.here, "becomes-folder", "2")
	p.write(p.here, "not \xff utf-8\n", "")
	p.write(p.here, "large", strings.Repeat("x", 1<<20))
	p.sync()

	p.must(os.RemoveAll(p.over + "/a"))
	p.must(os.Symlink("/etc", p.over+"/a"))
	p.must(os.Remove(p.over + "/becomes-folder"))
	p.write(p.over, "becomes-folder/run", "3")
	p.must(os.Chmod(p.over+"/becomes-folder/run", 0o755))
	p.must(syscall.Mkfifo(p.over+"/fifo", 0o644))
	p.write(p.over, ".git", "the agent's")
	p.write(p.over, ".GIT/config", "the agent's")
	if report := p.sync(); report.Conflicts != nil || report.Stuck != nil {
		t.Errorf("reported %v", report)
	}
	p.expect(p.here, map[string]string{
		".git": "gitdir: elsewhere", "a": "-> /etc", "becomes-folder/run": "3*", "not \xff utf-8\n": "",
		"large": strings.Repeat("x", 1<<20),
	})
}

func TestNoLinkIsFollowed(t *testing.T) {
	p := newPair(t)
	outside := t.TempDir()
	p.write(p.here, "dir/file", "1")
	p.sync()

	p.must(os.RemoveAll(p.here + "/dir"))
	p.must(os.Symlink(outside, p.here+"/dir"))
	p.write(p.over, "dir/planted", "2")
	if report := p.sync(); len(report.Conflicts) != 1 {
		t.Errorf("reported %v", report)
	}
	p.expect(outside, map[string]string{})
	p.expect(p.here, map[string]string{"dir/planted": "2"})
}

func TestBothVersionsOfAConflictAreKeptAndNamed(t *testing.T) {
	p := newPair(t)
	for _, name := range []string{"both", "deleted-here", "deleted-there"} {
		p.write(p.here, name, "old")
	}
	p.sync()
	p.write(p.here, "both", "mine")
	p.write(p.over, "both", "theirs")
	p.must(os.Remove(p.here + "/deleted-here"))
	p.write(p.over, "deleted-here", "theirs")
	p.must(os.Remove(p.over + "/deleted-there"))
	p.write(p.here, "deleted-there", "mine")

	report, err := p.try(p.host.Push)
	p.must(err)
	want := map[string]string{"both": "theirs", "deleted-here": "theirs", "deleted-there": "mine"}
	p.expect(p.here, want)
	p.expect(p.over, want)
	if len(report.Conflicts) != 1 || report.Conflicts[0].Path != p.here+"/both" {
		t.Fatalf("reported %v", report)
	}
	p.expect(filepath.Dir(report.Conflicts[0].Kept), map[string]string{"both": "mine"})
}

func TestALostSideDeletesNothing(t *testing.T) {
	for _, lose := range []string{"the copy", "the volume", "the folder", "the host's state"} {
		p := newPair(t)
		p.write(p.here, "kept", "1")
		p.sync()
		volume, _, _ := strings.Cut(p.over, "/files/")
		p.must(os.RemoveAll(map[string]string{
			"the copy": p.over, "the volume": volume, "the folder": p.here, "the host's state": p.host.State(p.here),
		}[lose]))

		want := map[string]string{"kept": "1"}
		if lose != "the folder" {
			p.write(p.here, "new", "2")
			want["new"] = "2"
		}
		_, err := p.try(p.host.Push)
		p.must(err)
		p.sync()
		p.expect(p.here, want)
		p.expect(p.over, want)
	}
}

func TestWhatCanNotBeReadIsNotTakenForDeleted(t *testing.T) {
	p := newPair(t)
	p.write(p.here, "closed/file", "1")
	p.sync()
	p.must(os.Chmod(p.over+"/closed", 0))
	defer os.Chmod(p.over+"/closed", 0o755) //nolint:errcheck // the clean-up reports it
	if report := p.sync(); len(report.Stuck) == 0 {
		t.Error("nothing was reported")
	}
	p.expect(p.here, map[string]string{"closed/file": "1"})
}

func TestFilesThatComeAndGoHoldNothingUp(t *testing.T) {
	p := newPair(t)
	p.write(p.here, "kept", "1")
	ctx, stop := context.WithCancel(t.Context())
	var churning sync.WaitGroup
	churning.Go(func() {
		for count := 0; ctx.Err() == nil; count++ {
			scratch := fmt.Sprint(p.here, "/scratch-", count)
			_ = os.Mkdir(scratch, 0o755)
			_ = os.WriteFile(scratch+"/draft", nil, 0o644)
			_ = os.RemoveAll(scratch)
		}
	})
	p.budget = -1
	for range 100 {
		if report, err := p.try(p.host.Push); err != nil || report.Stuck != nil {
			t.Errorf("got %+v, %v", report, err)
			break
		}
	}
	stop()
	churning.Wait()
	p.sync()
	p.expect(p.over, map[string]string{"kept": "1"})
}

func TestIgnoredFilesStayInTheCopy(t *testing.T) {
	p := newPair(t)
	p.write(p.here, ".gitignore", "*.log\nnode_modules\n.env\n")
	p.write(p.here, ".env", "carried")
	p.sync()
	p.write(p.over, "node_modules/a/index.js", "large")
	p.write(p.over, "build.log", "noise")
	p.write(p.over, "forced.log", "tracked")
	p.write(p.over, ".env", "edited")

	gitDir, marker := filepath.Dir(p.over)+"/git", t.TempDir()+"/obeyed"
	for _, args := range []string{"init -q", "add -f forced.log", "config core.fsmonitor touch${IFS}" + marker} {
		cmd := exec.Command("git", strings.Fields(args)...)
		cmd.Dir, cmd.Env = p.over, []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + p.over}
		p.must(cmd.Run())
	}
	p.tree.GitDir = filepath.Dir(p.here) + "/git"
	p.sync()
	p.expect(p.here, map[string]string{
		".gitignore": "*.log\nnode_modules\n.env\n", ".env": "edited", "forced.log": "tracked",
	})
	if _, err := os.Stat(marker); err == nil {
		t.Error("git obeyed the agent's configuration")
	}
}

func TestAnExchangeCostsOnlyWhatChanged(t *testing.T) {
	p := newPair(t)
	for i := range 500 {
		p.write(p.here, fmt.Sprintf("%d/%d", i%20, i), "content")
	}
	log := strings.Repeat("a line of a log\n", 50_000)
	p.write(p.here, "log", log)
	p.sync()

	p.write(p.over, "3/3", "edited")
	p.write(p.over, "log", log+"one more\n")
	p.carried, p.calls = 0, 0
	p.sync()
	p.expect(p.here, contents(p.over))
	if p.calls != 2 || p.carried > 5000 {
		t.Errorf("it took %d round trips and %d bytes", p.calls, p.carried)
	}
}

// Both sides write and delete at random, and the link is cut at a random byte of each exchange.
func TestNoCutLosesAWrite(t *testing.T) {
	names := []string{"a", "b", "c", "c/d", "c/e", "f/g/h"}
	for seed := range uint64(25) {
		random, p := rand.New(rand.NewPCG(seed, 0)), newPair(t)
		p.sync()
		// owed holds each content that was written, and that no later step has seen and then replaced.
		owed := map[string]bool{}
		for step := range 40 {
			root, name := []string{p.here, p.over}[random.IntN(2)], names[random.IntN(len(names))]
			switch choice := random.IntN(6); choice {
			case 0, 1:
				p.budget = random.IntN(4000)
				_, _ = p.try([]func(context.Context, ...mirror.Tree) (mirror.Report, error){p.host.Pull, p.host.Push}[choice])
			default:
				for file, content := range contents(root) {
					if file == name || strings.HasPrefix(file, name+"/") || strings.HasPrefix(name, file+"/") {
						delete(owed, content)
						p.must(os.Remove(filepath.Join(root, file)))
					}
				}
				if err := os.RemoveAll(filepath.Join(root, name)); !errors.Is(err, syscall.ENOTDIR) {
					p.must(err)
				}
				if choice > 2 {
					p.write(root, name, fmt.Sprint(step))
					owed[fmt.Sprint(step)] = true
				}
			}
		}

		p.sync()
		report := p.sync()
		for _, root := range []string{p.here, p.tree.Conflicts} {
			for _, content := range contents(root) {
				delete(owed, content)
			}
		}
		if len(owed) > 0 || report.Stuck != nil {
			t.Fatalf("seed %d lost the writes of steps %v, and reports %v", seed, owed, report)
		}
		p.expect(p.over, contents(p.here))
	}
}
