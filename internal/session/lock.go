package session

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
)

const (
	// heartbeat is how often an omh that holds a session's lock shows that it is alive.
	heartbeat = 500 * time.Millisecond
	// settleTime is how long a git that outlived its omh gets to finish by itself.
	settleTime = time.Second
)

// Lock keeps every other omh from changing the session, and reads the record afresh.
// On an engine that copies, unlocking sends what has been changed.
func (s *Session) Lock(ctx context.Context) (unlock func(), err error) {
	release, err := atomicfile.Lock(ctx, s.Store.lockPath(s.ID))
	if err != nil {
		return nil, err
	}
	if unlock, err = s.takeOver(release); err != nil || !s.IsCopied() {
		return unlock, err
	}
	s.behind, s.pulledAt = nil, Probe{}
	return s.pushingFirst(ctx, unlock), nil
}

// takeOver follows the taking of the lock. It calls release if it fails.
func (s *Session) takeOver(release func()) (unlock func(), err error) {
	record, err := readRecord(s.StatePath(recordFile))
	if err != nil {
		release()
		return nil, err
	}
	s.Record = record
	s.clearStaleLocks()
	return s.markWorking(release), nil
}

func (s *Session) workingFile() string { return s.Store.lockPath(s.ID) + ".working" }

// markWorking keeps a file that says when this omh took the lock, and when it was last alive.
// Only a kill leaves the file behind. Without it omh loses only the means to clear git's locks.
func (s *Session) markWorking(release func()) (unlock func()) {
	file := s.workingFile()
	_ = os.WriteFile(file, []byte(time.Now().Format(time.RFC3339Nano)), 0o600)
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case now := <-time.After(heartbeat):
				_ = os.Chtimes(file, now, now)
			}
		}
	}()
	return func() {
		close(done)
		_ = os.Remove(file)
		release()
	}
}

// clearStaleLocks removes the lock files that git left when an omh was killed. git's locks name
// no owner, and the user's `git commit` holds one for as long as their editor is open. So a lock
// counts as stale only if it was made during the life of the omh that died.
func (s *Session) clearStaleLocks() {
	content, err := os.ReadFile(s.workingFile())
	if err != nil {
		return
	}
	began, err := time.Parse(time.RFC3339Nano, string(content))
	info, statErr := os.Stat(s.workingFile())
	if err != nil || statErr != nil {
		return
	}
	const clockSlack = 50 * time.Millisecond // files are dated by a coarser clock
	began = began.Add(-clockSlack)
	died := info.ModTime().Add(2 * heartbeat)

	for _, lock := range s.gitLocks() {
		before, err := os.Lstat(lock)
		if err != nil || before.ModTime().Before(began) || before.ModTime().After(died) {
			continue
		}
		time.Sleep(min(settleTime, time.Until(before.ModTime().Add(settleTime))))
		if after, err := os.Lstat(lock); err == nil && os.SameFile(before, after) {
			_ = os.Remove(lock) // if it stays, git names it
		}
	}
	if s.GitDir != "" {
		for _, scratch := range filesIn(s.GitDir, "omh-index-*") {
			_ = os.RemoveAll(scratch)
		}
	}
}

// gitLocks lists the lock files that git takes for omh's work on this session.
func (s *Session) gitLocks() []string {
	common := s.Store.Repo.CommonDir
	names := []string{
		s.branchRef().String() + ".lock",
		"packed-refs.lock",
		"packed-refs.new",
		"reftable/tables.list.lock",
	}
	gitDirs := []string{s.GitDir}
	if s.Intent != nil && s.Intent.Merge != nil {
		names = append(names, s.Intent.Merge.Ref.String()+".lock")
		gitDirs = append(gitDirs, s.Intent.Merge.GitDir)
	}
	var locks []string
	for _, name := range names {
		locks = append(locks, filepath.Join(common, name))
	}
	for _, dir := range gitDirs {
		if dir != "" {
			locks = slices.Concat(locks, filesIn(dir, "*HEAD.lock"), filesIn(dir, "index.lock"),
				filesIn(dir, "reftable/*.lock"))
		}
	}
	own := filepath.Join(common, s.Ref("").String())
	return slices.Concat(locks, filesIn(own, "*.lock"), filesIn(own, "*/*.lock"))
}

// filesIn matches a pattern below dir, whose own name may hold any character.
func filesIn(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}
