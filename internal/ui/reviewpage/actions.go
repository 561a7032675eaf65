package reviewpage

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/review"
)

// An outcome is how a button's command went, in the command's own words.
type outcome struct {
	Verb   string    `json:"verb"`
	Failed bool      `json:"failed"`
	Text   string    `json:"text"`
	Time   time.Time `json:"time"`
}

// claim lets one button act on a session at a time, so that a double click sends no comment twice.
func (p *page) claim(s *session.Session, verb string) (release func(), err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if other := p.busy[s.Name]; other != "" {
		return nil, notice.Errorf("git omh s %s is still at work on %s", other, s.Name).Hinting("wait for it to end")
	}
	p.busy[s.Name] = verb
	return func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		delete(p.busy, s.Name)
	}, nil
}

// command prepares omh for a session's checkout. It has no terminal, so it agrees to nothing for the user.
func (p *page) command(ctx context.Context, s *session.Session, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.Omh, args...)
	cmd.Dir = s.Checkout
	// git sets these for the checkout that the server was started in, which may be another.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_DIR=") || strings.HasPrefix(variable, "GIT_WORK_TREE=")
	})
	cmd.Env = append(cmd.Env, "OMH_HOME="+s.Store.Home.Dir)
	return cmd
}

// run runs "git omh s VERB SESSION ARGS".
func (p *page) run(ctx context.Context, s *session.Session, verb, input string, args ...string) outcome {
	var said review.Tail
	cmd := p.command(ctx, s, append([]string{"s", verb, s.Name}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &said, &said
	err := cmd.Run()
	return p.conclude(s, verb, &said, err)
}

// conclude keeps the outcome, for a page that has been reloaded meanwhile.
func (p *page) conclude(s *session.Session, verb string, said *review.Tail, err error) outcome {
	text := strings.ReplaceAll("\n"+said.String(), "\nomh: ", "\n")
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		text += "\n" + err.Error()
	}
	result := outcome{verb, err != nil, strings.TrimSpace(text), time.Now()}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.outcomes[s.StatePath()] = result
	return result
}

type sendRequest struct {
	// Tree holds the files that the user has on the page.
	Tree    gitops.ObjectID `json:"tree"`
	Summary string          `json:"summary"`
}

// send gives the agent every comment that it has not had, as one message.
func (p *page) send(ctx context.Context, s *session.Session, request sendRequest) (outcome, error) {
	if err := checkIDs(request.Tree); err != nil {
		return outcome{}, err
	}
	release, err := p.claim(s, "send")
	if err != nil {
		return outcome{}, err
	}
	defer release()
	kept, err := readNotes(s)
	if err != nil {
		return outcome{}, err
	}
	drafts := slices.DeleteFunc(kept.Comments, func(c comment) bool { return !c.Sent.IsZero() })
	comments := place(ctx, s.Store.Repo.Git, drafts, span{request.Tree, request.Tree})
	result := p.run(ctx, s, "send", messageOf(strings.TrimSpace(request.Summary), comments), "-")
	if result.Failed {
		return result, nil
	}
	return result, editNotes(ctx, s, func(n *notes) error {
		n.look(request.Tree)
		for i, c := range n.Comments {
			// One that was reworded meanwhile is still to be sent.
			if slices.ContainsFunc(drafts, func(sent comment) bool { return sent.ID == c.ID && sent.Text == c.Text }) {
				n.Comments[i].Sent = result.Time
			}
		}
		return nil
	})
}

func (p *page) verify(ctx context.Context, s *session.Session, _ struct{}) (outcome, error) {
	release, err := p.claim(s, "verify")
	if err != nil {
		return outcome{}, err
	}
	defer release()
	var said review.Tail
	cmd := p.command(ctx, s, "s", "verify", s.Name, "--json")
	cmd.Stderr = &said
	printed, err := cmd.Output()
	var report struct {
		Verdict *review.Verdict
		Notices []notice.Notice
	}
	if json.Unmarshal(printed, &report) != nil || report.Verdict == nil {
		return p.conclude(s, "verify", &said, err), nil
	}
	// The page shows a verdict in its own way, with the output of each check that failed.
	for _, n := range report.Notices {
		if n.Code != "check-failed" {
			s.Store.Notify(n)
		}
	}
	return p.conclude(s, "verify", new(review.Tail), nil), nil
}

type mergeRequest struct {
	// Tree holds the files that the user has on the page. No others are merged.
	Tree    gitops.ObjectID `json:"tree"`
	Squash  bool            `json:"squash"`
	Message string          `json:"message"`
}

func (p *page) merge(ctx context.Context, s *session.Session, request mergeRequest) (outcome, error) {
	if err := checkIDs(request.Tree); err != nil {
		return outcome{}, err
	}
	release, err := p.claim(s, "merge")
	if err != nil {
		return outcome{}, err
	}
	defer release()
	args := []string{"--reviewed=" + request.Tree.String()}
	if request.Squash {
		args = append(args, "--squash")
	}
	if message := strings.TrimSpace(request.Message); message != "" {
		args = append(args, "--message="+message)
	}
	result := p.run(ctx, s, "merge", "", args...)
	if result.Failed {
		return result, nil
	}
	return result, editNotes(ctx, s, func(n *notes) error {
		n.Comments = slices.DeleteFunc(n.Comments, func(c comment) bool { return !c.Sent.IsZero() })
		n.Seen, n.Looked, n.LookedBefore = nil, request.Tree, ""
		return nil
	})
}
