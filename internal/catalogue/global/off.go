package global

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

func ignoreFile(h home.Home) string { return filepath.Join(filepath.Dir(File(h)), ".gitignore") }

// Off puts back what was at each load point, and removes what an apply made. It needs
// only the record, so it works whatever has become of the settings and the sources.
func Off(ctx context.Context, h home.Home, dryRun bool) (Outcome, error) {
	if !Applied(h) {
		return Outcome{DryRun: dryRun, Changes: []Change{}}, nil
	}
	return change(ctx, h, dryRun, func(c *changer) error {
		var faults error
		for _, record := range c.state.Links {
			faults = errors.Join(faults, c.unlink(record))
		}
		for _, list := range c.state.Servers {
			faults = errors.Join(faults, c.setServers(c.state.serversAt(list.Path, list.Key), nil))
		}
		if faults != nil {
			return faults
		}
		if err := c.removeComposed(); err != nil {
			return err
		}
		return c.quietly(func() error {
			dir := filepath.Dir(File(h))
			// Whatever else is there, such as the draft of a write that was killed, must stay ignored.
			if left, _ := os.ReadDir(dir); len(left) == 1 {
				_ = os.Remove(ignoreFile(h))
			}
			for _, made := range slices.Backward(append(c.state.Made, dir)) {
				_ = syscall.Rmdir(made) // a folder that has gained files stays
			}
			return os.RemoveAll(stateFile(h))
		})
	})
}

func (c *changer) unlink(record link) error {
	ours, kept := isOurs(c.home, record.Path) || record.wrote(), exists(record.Kept)
	switch {
	case kept && (ours || !exists(record.Path)):
		return c.do(Change{Restore, record.Path, record.Kept}, func() error {
			return os.Rename(record.Kept, record.Path)
		})
	case kept:
		c.Notices = append(
			c.Notices,
			notice.New("load-point-replaced", "%s is no longer omh's link, and is left as it is",
				c.home.Label(record.Path)).
				Hinting("the file that was there before is %s", c.home.Label(record.Kept)),
		)
	case ours:
		return c.do(Change{Action: Remove, Path: record.Path}, func() error { return os.Remove(record.Path) })
	case record.Written != nil && exists(record.Path):
		c.Notices = append(c.Notices,
			notice.New("load-point-replaced", "%s has been edited, and is left as it is", c.home.Label(record.Path)))
	}
	return nil
}

func (c *changer) removeComposed() error {
	file := File(c.home)
	if err := c.saveHandEdit(""); err != nil || !exists(file) {
		return err
	}
	return c.do(Change{Action: Remove, Path: file}, func() error { return os.Remove(file) })
}
