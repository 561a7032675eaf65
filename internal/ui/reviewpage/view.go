package reviewpage

import (
	"context"
	"net/http"
	"strconv"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/review"
)

// maxFiles bounds the files on one page.
const maxFiles = 3000

// A span is the two trees that a diff compares.
type span struct {
	From gitops.ObjectID `json:"from"`
	To   gitops.ObjectID `json:"to"`
}

// A view is one diff, with all that is known of the session.
type view struct {
	span
	Files []file `json:"files"`
	// Unlisted counts the files past maxFiles.
	Unlisted int `json:"unlisted"`
	// HasSince says that the user has looked at other files than these.
	HasSince bool            `json:"has_since"`
	Turns    []session.Turn  `json:"turns"`
	Comments []placed        `json:"comments"`
	Summary  *review.Summary `json:"summary"`
	Cost     string          `json:"cost"`
}

func (p *page) view(r *http.Request, s *session.Session) (*view, error) {
	ctx := r.Context()
	summary, err := review.Of(ctx, s, p.Prices(s.Store.Notify))
	if summary == nil {
		return nil, err
	} else if err != nil {
		s.Store.Notify(notice.New("record-partial", "part of the record is missing: %v", err).
			Hinting("%s", notice.HintOf(err)))
	}
	kept, err := readNotes(s)
	if err != nil {
		return nil, err
	}

	v := &view{Summary: summary, Turns: s.Turns[1:], Cost: summary.Estimate.String()}
	lastLook := kept.lookBefore(summary.Tree)
	v.HasSince = lastLook != "" && s.Store.Repo.HasTree(ctx, lastLook)
	switch scope := r.FormValue("scope"); {
	case scope == "since" && v.HasSince:
		v.span = span{lastLook, summary.Tree}
	case scope == "since" || scope == "":
		v.To = summary.Tree
		v.From, err = s.Store.Repo.TreeOf(ctx, summary.Fork)
	default:
		v.span, err = turnSpan(ctx, s, scope)
	}
	if err != nil {
		return nil, err
	}

	files, err := filesIn(ctx, s.Store.Repo.Git, v.span)
	if err != nil {
		return nil, err
	}
	v.Files = files[:min(len(files), maxFiles)]
	v.Unlisted = len(files) - len(v.Files)
	for i, f := range v.Files {
		v.Files[i].Seen = kept.Seen[f.Path] == f.version()
	}
	v.Comments = place(ctx, s.Store.Repo.Git, kept.Comments, v.span)
	return v, describe(ctx, s.Store.Repo.Git, v.Files, v.To)
}

func turnSpan(ctx context.Context, s *session.Session, scope string) (trees span, err error) {
	number, _ := strconv.Atoi(scope)
	if number < 1 || number >= len(s.Turns) {
		return trees, notice.Errorf("%s has no turn %q", s.Name, scope).Hinting("git omh s turns %s", s.Name)
	}
	trees.From, err = s.Store.Repo.TreeOf(ctx, s.Followed(number).Commit)
	if err != nil {
		return trees, err
	}
	trees.To, err = s.Store.Repo.TreeOf(ctx, s.Turns[number].Commit)
	return trees, err
}
