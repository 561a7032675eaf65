package global

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

// keptSuffix ends the name of a user's own file while a link has its place. It stays in
// its folder, where a rename keeps everything about it, a relative link's meaning included.
const keptSuffix = ".before-omh"

// Apply scrubs, writes the composed file, and links each installed harness to it. The
// caller has checked the budget and has the user's agreement to the sources.
func (m *Machine) Apply(ctx context.Context, dryRun bool) (Outcome, error) {
	return change(ctx, m.Home, dryRun, func(c *changer) error {
		c.Notices = m.OutOfScope()
		var faults error
		for _, leak := range m.leaks(c.state) {
			faults = errors.Join(faults, c.do(leak, func() error { return os.Remove(leak.Path) }))
		}
		if err := c.write(m.Text(), m.offer().Items); err != nil {
			return errors.Join(faults, err)
		}
		checkouts := m.checkouts()
		for _, point := range m.Points {
			if slug := checkouts.outOfScope(realPlace(point.Path)); slug != "" {
				c.Notices = append(
					c.Notices,
					notice.New("load-point-out-of-scope", "%s is not linked, since it lies in the checkout of %s",
						m.Home.Label(point.Path), slug).
						Hinting("give %s a folder of its own", point.Title),
				)
			} else if point.Installed {
				faults = errors.Join(faults, m.give(c, point))
			}
		}
		return faults
	})
}

func (c *changer) write(text string, sources []trust.Item) error {
	file := File(c.home)
	if err := errors.Join(c.saveHandEdit(text), c.saveState()); err != nil {
		return err
	}
	if content, err := os.ReadFile(file); err != nil || string(content) != text {
		err := c.do(Change{Action: Write, Path: file}, func() error {
			// The catalogue is often a repository that reaches the user's other machines.
			if err := atomicfile.Write(ignoreFile(c.home), []byte("*\n"), 0o644); err != nil {
				return err
			}
			return atomicfile.Write(file, []byte(text), 0o600)
		})
		if err != nil {
			return err
		}
	}
	c.state.Written, c.state.Sources = hash([]byte(text)), sources
	return errors.Join(c.saveState(), c.quietly(func() error { return trust.RecordSources(c.home, sources) }))
}

func (c *changer) link(path string) error {
	record := c.state.linkAt(path)
	if isOurs(c.home, path) {
		if record.Kept == "" && exists(path+keptSuffix) {
			record.Kept = path + keptSuffix // the record was lost, and the file wasn't
		}
		return c.saveState()
	}
	if err := c.makeRoom(record, false); err != nil {
		return err
	}
	return c.do(Change{Link, path, File(c.home)}, func() error {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		return os.Symlink(File(c.home), path)
	})
}

// makeRoom records what is about to be put at a load point, and keeps aside what is there unless that is ours.
func (c *changer) makeRoom(record *link, ours bool) error {
	path, aside := record.Path, ""
	if exists(path) && !ours && !c.scrubbed(path) {
		// Off puts back the first file. One that has since replaced the link is only kept.
		aside = freeName(path + keptSuffix)
		if !exists(record.Kept) {
			record.Kept = aside
		}
	}
	c.state.Made = append(c.state.Made, missingFolders(filepath.Dir(path))...)
	if err := c.saveState(); err != nil || aside == "" {
		return err
	}
	return c.do(Change{Keep, path, aside}, func() error { return os.Rename(path, aside) })
}

// scrubbed lets a dry run know what a real one would have removed by now.
func (c *changer) scrubbed(path string) bool {
	return slices.ContainsFunc(c.Changes, func(done Change) bool { return done.Action == Scrub && done.Path == path })
}

func freeName(wanted string) string {
	name := wanted
	for n := 2; exists(name); n++ {
		name = fmt.Sprintf("%s.%d", wanted, n)
	}
	return name
}

func missingFolders(dir string) []string {
	if exists(dir) || dir == filepath.Dir(dir) {
		return nil
	}
	return append(missingFolders(filepath.Dir(dir)), dir)
}
