package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/overview"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

type statusCmd struct{}

type statusReport struct {
	Checkout string `json:"checkout"`
	Branch   string `json:"branch"`
	// Session is the one that a bare launch would continue, or null.
	Session      *sessionStatus       `json:"session"`
	Rules        []ruleSource         `json:"rules"`
	ProjectRules compose.ProjectRules `json:"project_rules"`
	Disclosures  []trust.Disclosure   `json:"disclosures"`
	Posture      launch.Posture       `json:"posture"`
}

type ruleSource struct {
	Name string       `json:"name"`
	Tier compose.Tier `json:"tier"`
	From string       `json:"from"`
}

type sessionStatus struct {
	overview.Facts
	Changes session.Standing `json:"changes"`
	// AddedTools are those that only this session has.
	AddedTools []string `json:"added_tools"`
}

// Run looks at the worktree while it resolves the profile, since in a large repository the first takes longest.
func (c *statusCmd) Run(env *Env) error {
	place, err := env.Place()
	if err != nil {
		return err
	}
	r := statusReport{Checkout: place.Repo.Root, Rules: []ruleSource{}}
	resolved := sync.OnceValues(func() (*workspace.Workspace, error) { return place.Resolve(env.Ctx) })
	go resolved() //nolint:errcheck // the second call returns it
	head, err := place.Repo.Head(env.Ctx)
	if err != nil {
		return err
	}
	s, err := place.Continued(env.Ctx, head)
	if err != nil {
		return err
	}
	var group errgroup.Group
	r.Branch = head.Branch
	if s != nil {
		unlock, err := s.OpenToRead(env.Ctx, time.Minute)
		if err != nil {
			return err
		}
		defer unlock()
		group.Go(func() error {
			standing, err := s.Standing(env.Ctx)
			r.Session = &sessionStatus{Facts: overview.Describe(s, s.Probe(env.Ctx)), Changes: standing}
			env.NotifyAll(standing.Hazards)
			return err
		})
	}
	w, err := resolved()
	if err == nil {
		r.Posture, err = postureOf(env, w, s), r.addProfile(env, w, s)
	}
	if err = errors.Join(err, group.Wait()); err != nil {
		return err
	}
	if s != nil {
		r.Session.AddedTools = launch.AddedTools(s, w.Settings)
		if added := r.Session.AddedTools; len(added) > 0 {
			keep := slices.Concat([]string{"git", "omh", "repo", "set", "--shared", "tools"}, w.Settings.Tools, added)
			env.Notify(notice.New("tools-added", "only %s has these tools: %s", s.Name, strings.Join(added, ", ")).
				Hinting("every session gets them with: %s", notice.Command(keep...)))
		}
	}
	return env.Report(r)
}

func (r *statusReport) addProfile(env *Env, w *workspace.Workspace, s *session.Session) error {
	profile, err := w.ProfileFor(env.Ctx, s)
	if err != nil {
		return err
	}
	offer, err := wholeOffer(w, s)
	if err != nil {
		return err
	}
	for _, rule := range profile.Rules {
		r.Rules = append(r.Rules, ruleSource{rule.Name, rule.Tier, rule.From})
	}
	r.ProjectRules, r.Disclosures = profile.Project, offer.Against(w.Ledger)
	env.notifyOfProfile(w, append(w.Notices(), profile.Notices...))
	return nil
}

func (r statusReport) print(p *printer) {
	rows := [][]string{{"checkout", r.Checkout + either(r.Branch == "", ", detached", ", on "+r.Branch)}}
	if s := r.Session; s == nil {
		rows = append(rows, []string{"session", "none to continue; the next launch makes one"})
	} else {
		rows = append(
			rows,
			[]string{"session", fmt.Sprintf("%s, on %s, in %s", s.Name, s.Branch, s.Path)},
			[]string{"pod", string(s.State) + ", " + s.Harness},
			[]string{
				"changes",
				fmt.Sprintf("%s uncommitted; %s ahead, %d behind", notice.Count(s.Changes.Uncommitted, "file"),
					notice.Count(s.Changes.Ahead, "commit"), s.Changes.Behind),
			},
		)
	}
	rows = append(rows, r.ruleRows()...)
	for i, d := range r.Disclosures {
		rows = append(
			rows,
			[]string{
				either(i == 0, "hands over", ""),
				fmt.Sprintf("%s: %s", trust.Item{Kind: d.Kind, Name: d.Name}.Title(), d.State),
			},
		)
	}
	p.table(nil, append(rows, postureRows(r.Posture)...))
}

// ruleRows puts the rules of one source on one row.
func (r statusReport) ruleRows() [][]string {
	var rows [][]string
	previous := ""
	for _, rule := range r.Rules {
		source, name, _ := strings.Cut(rule.From, ": ")
		if source == previous {
			rows[len(rows)-1][1] += ", " + name
		} else {
			rows = append(rows, []string{either(rows == nil, "rules", ""), "from " + rule.From})
		}
		previous = source
	}
	return rows
}
