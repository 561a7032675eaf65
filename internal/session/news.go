package session

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// TellOfSync tells the agent what a sync has brought in since the base was at before. Conflicts are
// work, so an agent that is waiting starts on them. Anything else costs no turn, and goes with the next message.
func (s *Session) TellOfSync(ctx context.Context, before gitops.ObjectID, synced Synced) (Delivery, error) {
	news, err := s.syncNews(ctx, before, synced)
	if err != nil {
		return "", err
	}
	probe := s.Probe(ctx)
	if len(synced.Conflicts) == 0 || !probe.Interactive || probe.Attention.Need == "" {
		return Noted, s.Note(news)
	}
	if s.owesPush() {
		if err := s.push(ctx); err != nil {
			return Noted, s.Note(news) // unlocking tries again, and says why
		}
	}
	delivery, err := s.Send(ctx, news)
	if errors.Is(err, ErrNoAgent) {
		return Noted, s.Note(news)
	}
	return delivery, err
}

// syncNews quotes what other people wrote, so that it can pass neither for a key nor for the user's words.
func (s *Session) syncNews(ctx context.Context, before gitops.ObjectID, synced Synced) (string, error) {
	const mostCommits, mostFiles, mostConflicts = 10, 30, 100
	after, source := s.BaseCommit, s.baseName()
	if synced.pushedFork != "" {
		before, after, source = synced.pushedFork, s.Upstream.Seen, "the remote's "+s.Upstream.Branch
	}
	commits, err := s.Commits(ctx, Standing{Fork: before, Tip: after})
	if err != nil {
		return "", err
	}
	changes, err := s.Store.Repo.ChangesBetween(ctx, before, after)
	if err != nil {
		return "", err
	}
	var subjects, files, conflicts []string
	for _, commit := range commits {
		subjects = append(subjects, fmt.Sprintf("%.100q", commit.Subject))
	}
	for _, change := range changes {
		files = append(files, fmt.Sprintf("%.200q", change.Path))
	}
	for _, file := range synced.Conflicts {
		conflicts = append(conflicts, fmt.Sprintf("%.200q", file))
	}

	var news strings.Builder
	fmt.Fprintf(&news, "git omh s sync has brought %s from %s into your files: %s.\n",
		notice.Count(synced.Commits, "commit"), notice.EscapeLine(source), notice.Some(subjects, mostCommits))
	if files != nil {
		fmt.Fprintf(&news, "They change %s. Read those again before you edit them.\n", notice.Some(files, mostFiles))
	}
	if conflicts == nil {
		news.WriteString("Nothing conflicts.")
	} else {
		fmt.Fprintf(&news, "They conflict with your work in %s. Resolve that, and commit the result.",
			notice.Some(conflicts, mostConflicts))
	}
	return news.String(), nil
}

// TellOfStep tells the agent of an undo or a redo, since its conversation says otherwise of the files.
func (s *Session) TellOfStep(step Step) error {
	if step.DryRun || len(step.Files) == 0 {
		return nil
	}
	s.ForgetFailingChecks()
	var files []string
	for _, change := range step.Files {
		files = append(files, fmt.Sprintf("%.200q", change.Path))
	}
	return s.Note(fmt.Sprintf("The user has put the files back as they were after turn %d. That changes %s. "+
		"Read those again before you edit them.", step.To.Number, notice.Some(files, 30)))
}
