package launch

import (
	"context"
	"slices"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

// A Preview is all that a launch decides before it touches Podman.
type Preview struct {
	Profile     *compose.Profile
	Plan        *adapters.Plan
	Disclosures []trust.Disclosure
	// Notices leave the disclosures out.
	Notices []notice.Notice

	offer   trust.Offer
	servers servers
	models  models
}

// Preview plans a launch in s, or in a session yet to be made if s is nil. The harness
// gets args. It changes nothing.
func (l *Launcher) Preview(ctx context.Context, s *session.Session, args ...string) (*Preview, error) {
	defer trace.Step(ctx, "plan the launch")()
	p := &Preview{}
	var err error
	if p.Profile, err = l.ProfileFor(ctx, s); err != nil {
		return nil, err
	}
	if p.offer, err = l.Offer(s, l.Adapter.RunsFromRepo); err != nil {
		return nil, err
	}
	p.models = l.reachModels()
	own := l.harnessSettings()
	own.Args = p.models.overriding(own.Args)
	p.Disclosures = p.offer.Against(l.Ledger)
	p.servers = l.placeServers(p.Profile.PlacedServers(l.Adapter.PluginPlaces(paths.Profile, paths.Home), paths.Work))
	forPod := *p.Profile
	forPod.Servers = p.servers.forHarness
	p.Plan, err = l.Adapter.Using(p.models.providers).Render(&forPod, adapters.Target{
		Home: paths.Home, Project: paths.Work, Harness: paths.Harness, Profile: paths.Profile,
		Route: policy.RouteURL, Worktree: l.Files(s), Settings: own,
		Files: append(featureFiles(p.Profile), l.forgeFiles()...), Args: slices.Concat(p.models.args, args),
	})
	if err != nil {
		return nil, err
	}
	p.Notices = slices.Concat(l.Notices(), p.Profile.Notices, p.Plan.Notices, l.Adapter.CheckBudget(p.Profile),
		p.servers.notices, p.models.notices, l.gitNotices(), l.Sessions.FilterNotices(ctx, l.Config))
	return p, nil
}

func (p *Preview) isAboutCredentials(n notice.Notice) bool {
	return slices.ContainsFunc(slices.Concat(p.models.notices, p.servers.notices), func(own notice.Notice) bool {
		return own.Text == n.Text
	})
}

// DryRun is Preview for a request, with every notice that can be known without Podman.
func (l *Launcher) DryRun(ctx context.Context, request Request) (*Preview, *session.Session, error) {
	edits := make(chan []notice.Notice, 1)
	go func() { edits <- l.uncommittedEdits(ctx, request, l.Adapter.Name) }()
	s, err := l.Existing(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	if s == nil {
		if err := l.Sessions.Engines.Validate(l.NewSessionEngine()); err != nil {
			return nil, nil, err
		}
	}
	viewed := s
	if s != nil && !s.HasFiles() {
		viewed = nil
	}
	opening, err := l.opening(s, request)
	if err != nil {
		return nil, nil, err
	}
	preview, err := l.Preview(ctx, viewed, opening.args...)
	if err != nil {
		return nil, nil, err
	}
	if preview.models.refusal != nil {
		return nil, nil, preview.models.refusal
	}
	if _, err := l.sourceNotices(ctx, request.Source); err != nil {
		return nil, nil, err
	}
	preview.Notices = append(preview.Notices, <-edits...)
	if m, _ := l.recallMachine(); m.images.Repo.ID != "" {
		m.toolbox = l.planToolbox(m)
		preview.Notices = append(preview.Notices, l.shortfalls(m, preview)...)
	}
	preview.Notices = append(preview.Notices, trust.Notices(preview.Disclosures)...)
	return preview, s, nil
}

func (l *Launcher) harnessSettings() settings.Harness { return l.Settings.Harness[l.Adapter.Name] }

func (l *Launcher) gitNotices() []notice.Notice {
	if l.Settings.Git == settings.GitOff || len(l.Config.Subsections("remote", "promisor")) == 0 {
		return nil
	}
	return []notice.Notice{notice.New("partial-clone",
		"this is a partial clone, so git in the pod can't show old versions of files that you haven't fetched").
		Hinting("git fetch --refetch --no-filter")}
}
