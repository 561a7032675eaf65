package review

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
)

func forPod(check hooks.Hook) wire.Check {
	return wire.Check{
		Capture: check.Capture, When: check.When, Body: check.Body, Timeout: check.Timeout, EachFile: check.AboutFiles(),
	}
}

// Checklist prepares checks for the pod to run by itself. It also returns them as the verdict will name them.
func Checklist(ctx context.Context, s *session.Session, checks []hooks.Hook) (wire.Checklist, []Checked, error) {
	var list wire.Checklist
	var named []Checked
	if len(checks) == 0 {
		return list, nil, nil
	}
	for _, check := range checks {
		list.Checks = append(list.Checks, forPod(check))
		named = append(named, Checked{Name: check.Name, Command: redact.Text(check.Body)})
	}
	changes, err := changesOf(ctx, s)
	for _, file := range changes.Files {
		list.Changed = append(list.Changed, file.Path)
	}
	return list, named, err
}

func isObjectID(text string) bool {
	_, err := hex.DecodeString(text)
	return err == nil && (len(text) == 2*sha1.Size || len(text) == 2*sha256.Size)
}

// KeepFindings stores what the pod found as the session's verdict. named is from Checklist. The
// verdict is about the files as they stand only if those are the ones that the pod checked.
func KeepFindings(ctx context.Context, s *session.Session, named []Checked, found wire.Findings) error {
	if len(found.Checked) != len(named) || !isObjectID(found.Tree) {
		return notice.Errorf("the checks didn't finish").Hinting("git omh s verify %s", s.Name)
	}
	now, err := changesOf(ctx, s)
	if err != nil {
		return err
	}
	verdict := Verdict{Tree: gitops.ObjectID(found.Tree), Time: time.Now().UTC(), Checks: slices.Clone(named)}
	for i, checked := range found.Checked {
		kept := &verdict.Checks[i]
		kept.Seconds = Seconds(time.Duration(checked.Seconds * float64(time.Second)))
		switch {
		case checked.Failed:
			kept.State, kept.Output = Failed, LastLines(checked.Output)
		case checked.Applied:
			kept.State = Passed
		default:
			kept.State = Skipped
		}
	}
	if verdict.Tree != now.Tree && sameFiles(s, now.Files, found) {
		verdict.Tree = now.Tree
	}
	switch verdict.on(now.Tree) {
	case Passed:
		s.ForgetFailingChecks()
	case Stale:
		if found.Touched != nil {
			noteTouched(s, found.Touched)
		}
	default:
	}
	return save(VerdictFile(s), verdict)
}

// sameFiles compares bytes on disk, since filters and line endings give the same files another tree in the pod.
func sameFiles(s *session.Session, changed []gitops.FileChange, found wire.Findings) bool {
	unseen := func(file gitops.FileChange) bool {
		_, seen := slices.BinarySearch(found.Changed, file.Path)
		return !seen
	}
	return !slices.ContainsFunc(changed, unseen) && agentdir.Dir(s.Dir()).Fingerprint(found.Changed) == found.Digest
}
