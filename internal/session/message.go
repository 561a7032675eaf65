package session

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
)

// DefaultMessage describes uncommitted work on these files, when the user doesn't.
func (s *Session) DefaultMessage(files []string) string {
	var names []string
	for _, file := range files {
		names = append(names, path.Base(file))
	}
	if names == nil {
		names = []string{s.Branch()}
	}
	return cmp.Or(s.taskSubject(), Subject("Update "+notice.Some(names, 3)))
}

// taskSubject falls back on the first message that was typed into the harness, unless that is one of its commands.
func (s *Session) taskSubject() string {
	task := cmp.Or(s.Launch.Task, s.Reported(Probe{}).Task)
	if strings.HasPrefix(task, "/") {
		return ""
	}
	return Subject(redact.Text(task))
}

// Subject is the first line of text, cut between words if it is too long for a commit's subject.
func Subject(text string) string {
	const longest = 72
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	runes := []rune(notice.EscapeLine(strings.TrimSpace(line)))
	if len(runes) <= longest {
		return string(runes)
	}
	line = string(runes[:longest-1])
	if space := strings.LastIndexByte(line, ' '); space > longest/2 {
		line = line[:space]
	}
	return line + "…"
}

// squashMessage describes the commits from base to tip as one. A single commit keeps its
// message. Several are listed under the task, or else under the first one's subject.
func (s *Session) squashMessage(ctx context.Context, base, tip gitops.ObjectID) (string, error) {
	listing, err := s.Store.Repo.Text(ctx,
		"rev-list", "--reverse", "--no-merges", "--no-commit-header", "--format=%B%x00", gitops.Range(base, tip))
	if err != nil {
		return "", err
	}
	var messages, subjects []string
	for message := range strings.SplitSeq(listing, "\x00") {
		message = strings.TrimSpace(message)
		if message != "" {
			messages, subjects = append(messages, message), append(subjects, Subject(message))
		}
	}
	switch len(messages) {
	case 0:
		return s.DefaultMessage(nil), nil
	case 1:
		return notice.Escape(messages[0]), nil
	}
	subject := cmp.Or(s.taskSubject(), subjects[0])
	others := slices.DeleteFunc(subjects, func(other string) bool { return other == subject })
	if len(others) == 0 {
		return subject, nil
	}
	return subject + "\n\n- " + strings.Join(others, "\n- "), nil
}
