package reviewpage

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

// A location is some lines of a file, counted from 1.
type location struct {
	Path  string `json:"path"`
	Start int    `json:"start"`
	End   int    `json:"end"`
}

// A comment keeps the place where it was written. Where it is now is worked out for each view.
type comment struct {
	ID string `json:"id"`
	location
	Tree gitops.ObjectID `json:"tree"`
	Blob gitops.ObjectID `json:"blob"`
	// Removed says that it is about the old side of a diff.
	Removed bool `json:"removed"`
	// Quote is the first few of its lines, as they were.
	Quote []string  `json:"quote"`
	Text  string    `json:"text"`
	Sent  time.Time `json:"sent,omitzero"`
}

// A placed comment is one as a view shows it.
type placed struct {
	comment
	// Now is zero if the file is gone.
	Now location `json:"now,omitzero"`
	// Outdated says that its lines have changed since.
	Outdated bool `json:"outdated"`
}

const (
	quotedLines = 12
	quotedWidth = 200
)

// saveComment adds a comment, or changes the text of the one whose id is given.
func saveComment(ctx context.Context, s *session.Session, c comment) (_ done, err error) {
	c.Text, err = session.CleanMessage(c.Text)
	if err != nil {
		return done{}, err
	}
	if c.ID != "" {
		return done{}, editNotes(ctx, s, func(n *notes) error { return n.reword(c.ID, c.Text) })
	}

	if err := checkIDs(c.Tree, c.Blob); err != nil {
		return done{}, err
	}
	content, err := readBlob(ctx, s.Store.Repo.Git, c.Blob)
	if err != nil {
		return done{}, err
	}
	lines := linesOf(content)
	if c.Start < 1 || c.End < c.Start || c.End > len(lines) {
		return done{}, notice.Errorf("%s has no lines %d to %d", c.Path, c.Start, c.End).Hinting("reload the page")
	}
	c.ID, c.Sent, c.Quote = rand.Text(), time.Time{}, nil
	for _, line := range lines[c.Start-1 : min(c.End, c.Start-1+quotedLines)] {
		c.Quote = append(c.Quote, quotable(line))
	}
	return done{}, editNotes(ctx, s, func(n *notes) error {
		n.Comments = append(n.Comments, c)
		return nil
	})
}

func (n *notes) reword(id, text string) error {
	at := slices.IndexFunc(n.Comments, func(c comment) bool { return c.ID == id })
	if at < 0 {
		return notice.Errorf("that comment has been deleted").Hinting("copy its text into a new one")
	}
	n.Comments[at].Text, n.Comments[at].Sent = text, time.Time{}
	return nil
}

func deleteComment(ctx context.Context, s *session.Session, doomed comment) (done, error) {
	return done{}, editNotes(ctx, s, func(n *notes) error {
		n.Comments = slices.DeleteFunc(n.Comments, func(c comment) bool { return c.ID == doomed.ID })
		return nil
	})
}

func listComments(r *http.Request, s *session.Session) ([]placed, error) {
	trees := span{gitops.ObjectID(r.FormValue("from")), gitops.ObjectID(r.FormValue("to"))}
	if err := checkIDs(trees.From, trees.To); err != nil {
		return nil, err
	}
	kept, err := readNotes(s)
	if err != nil {
		return nil, err
	}
	return place(r.Context(), s.Store.Repo.Git, kept.Comments, trees), nil
}

// place follows each comment into a diff, through renames and edits. One that can't be
// followed, as when git has collected its tree, keeps its text and its quote.
func place(ctx context.Context, git gitops.Git, comments []comment, trees span) []placed {
	all := []placed{}
	moves := map[span][]file{}
	for _, c := range comments {
		journey := span{c.Tree, trees.To}
		if c.Removed {
			journey.To = trees.From
		}
		files, known := moves[journey]
		if !known {
			files, _ = filesIn(ctx, git, journey)
			moves[journey] = files
		}
		all = append(all, c.through(ctx, git, files))
	}
	return all
}

// through takes nil for a journey that failed.
func (c comment) through(ctx context.Context, git gitops.Git, journey []file) placed {
	lost := placed{comment: c, Outdated: true}
	at := slices.IndexFunc(journey, func(f file) bool { return f.Old.Path == c.Path })
	switch {
	case journey == nil:
		return lost
	case at < 0:
		return placed{comment: c, Now: c.location}
	case journey[at].New.ID == "":
		return lost
	}
	hunks, err := hunksBetween(ctx, git, c.Blob, journey[at].New.ID)
	if err != nil {
		return lost
	}
	start, end, touched := follow(hunks, c.Start, c.End)
	return placed{c, location{journey[at].Path, start, end}, touched}
}
