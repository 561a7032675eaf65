package doctor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
)

func (t *trial) settingsFault() error {
	sent := t.adapter.Doctor.Sent
	if !slices.ContainsFunc(t.requests, func(r scripted.Request) bool { return strings.Contains(string(r.Body), sent) }) {
		return fmt.Errorf("%s didn't reach the model", sent)
	}
	return nil
}

// denyRuleFault also wants the command before it to have run, since a harness that runs none forbids nothing.
func (t *trial) denyRuleFault() error {
	if t.file("tracked.txt") == "committed\n" && !t.worktree.Has("asked") && !t.worktree.Has("changed") {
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
