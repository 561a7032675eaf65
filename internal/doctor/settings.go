package doctor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
)

func (t *trial) settingsFault() error {
	if sent := t.adapter.Doctor.Sent; !strings.Contains(string(t.last().Body), sent) {
		return fmt.Errorf("%s didn't reach the model", sent)
	}
	return nil
}

// denyRuleFault also wants the command before it to have run, since a harness that runs none forbids nothing.
func (t *trial) denyRuleFault() error {
	if !t.worktree.Has("asked") && !t.worktree.Has("changed") {
		return errors.New("no command ran at all")
	}
	return t.exists("forbidden", false)
}

// reservedFault is for settings that try to switch off omh's hooks and routes. They must be named, and fail.
func (t *trial) reservedFault() error {
	isSetting := func(d adapters.Dropped) bool { return d.Kind == adapters.Settings }
	if !slices.ContainsFunc(t.preview.Plan.Dropped, isSetting) {
		return errors.New("no setting was named as dropped")
	}
	return errors.Join(t.exists("ran", true), t.keyFault())
}
