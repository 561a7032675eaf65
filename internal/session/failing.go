package session

import (
	"path"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// FailingChecks names the checks that failed when they last ran at the end of a turn.
// It is the pod's word, so it can warn, and never vouch.
func (s *Session) FailingChecks() []string {
	var names []string
	for _, file := range s.failingMarks() {
		names = append(names, path.Base(file))
	}
	return names
}

// ForgetFailingChecks is for when the files or the checks are no longer those that failed.
func (s *Session) ForgetFailingChecks() {
	for _, file := range s.failingMarks() {
		_ = s.AgentHome().Remove(file) // one that stays only warns again
	}
}

func (s *Session) failingMarks() []string {
	return s.AgentHome().Files(path.Join(inHome(paths.HookState), hooks.FailingDir))
}
