package reviewpage

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

const notesVersion = 1

// The notes are all that the user leaves on the page. They are among the session's
// state, where the agent can't write, since a browser forgets them when the port changes.
type notes struct {
	Version  int       `json:"version"`
	Comments []comment `json:"comments"`
	// Seen holds the version of each file that was marked.
	Seen map[string]string `json:"seen"`
	// Looked is the tree that was last read, and LookedBefore the one before that.
	Looked       gitops.ObjectID `json:"looked,omitempty"`
	LookedBefore gitops.ObjectID `json:"looked_before,omitempty"`
}

func notesFile(s *session.Session) string { return s.StatePath("review.json") }

func readNotes(s *session.Session) (*notes, error) {
	kept := &notes{Version: notesVersion}
	content, err := os.ReadFile(notesFile(s))
	if errors.Is(err, fs.ErrNotExist) {
		return kept, nil
	} else if err != nil {
		return nil, err
	}
	err = json.Unmarshal(content, kept)
	if kept.Version > notesVersion {
		return nil, notice.Errorf("a newer omh wrote this, in version %d", kept.Version).
			At(notesFile(s), 0).Hinting("upgrade git omh")
	} else if err != nil {
		return nil, notice.Errorf("the file is damaged: %w", err).
			At(notesFile(s), 0).Hinting("move it away; it holds your comments, and none of the session's work")
	}
	return kept, nil
}

func editNotes(ctx context.Context, s *session.Session, edit func(*notes) error) error {
	unlock, err := atomicfile.Lock(ctx, s.StatePath("review.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	kept, err := readNotes(s)
	if err != nil {
		return err
	}
	if err := edit(kept); err != nil {
		return err
	}
	return atomicfile.WriteJSON(notesFile(s), kept, 0o600)
}

// lookBefore is the last tree that was read, other than this one. So reading what is new doesn't make it vanish.
func (n *notes) lookBefore(tree gitops.ObjectID) gitops.ObjectID {
	if n.Looked == tree {
		return n.LookedBefore
	}
	return n.Looked
}

func (n *notes) look(tree gitops.ObjectID) { n.LookedBefore, n.Looked = n.lookBefore(tree), tree }

// done is the value of a reply that has nothing more to say.
type done struct{}

type lookedRequest struct {
	Tree gitops.ObjectID `json:"tree"`
}

func markLooked(ctx context.Context, s *session.Session, request lookedRequest) (done, error) {
	return done{}, editNotes(ctx, s, func(n *notes) error {
		n.look(request.Tree)
		return checkIDs(request.Tree)
	})
}

type seenRequest struct {
	Path string `json:"path"`
	// Version is empty to take the mark away.
	Version string `json:"version"`
}

func markSeen(ctx context.Context, s *session.Session, request seenRequest) (done, error) {
	return done{}, editNotes(ctx, s, func(n *notes) error {
		if n.Seen == nil {
			n.Seen = map[string]string{}
		}
		n.Seen[request.Path] = request.Version
		if request.Version == "" {
			delete(n.Seen, request.Path)
		}
		return nil
	})
}
