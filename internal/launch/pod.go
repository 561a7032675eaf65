package launch

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/launch/stage"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/session"
)

// The labels on every pod that omh makes.
const (
	HomeLabel    = "omh.home"
	RepoLabel    = "omh.repo"
	SessionLabel = "omh.session"
)

// ProfilesDir holds the staged profiles that a repository's sessions share.
func ProfilesDir(store *session.Store) string { return store.Home.Run(store.ID, ".profiles") }

// ensurePod leaves the session with a running pod that has the preview's plan, unless it is busy with another.
func (l *Launcher) ensurePod(ctx context.Context, c *choice, preview *Preview, task string) error {
	spec, err := l.specFor(ctx, c.session, preview)
	if err != nil {
		return err
	}
	if c.unlockNew == nil {
		unlock, err := c.session.Lock(ctx)
		if err != nil {
			return err
		}
		defer unlock()
	}
	if !spec.unbuilt {
		for _, n := range l.shortfalls(spec.machine, preview) {
			l.User.Notify(n)
		}
	}
	lastHarness := c.session.Launch.Harness
	if err := spec.apply(ctx, c); err != nil {
		return err
	}
	if err := l.confirmLimits(ctx, c); err != nil {
		return err
	}
	if c.startsAgent {
		l.recordModel(c.session, preview.models, lastHarness)
		l.noteDifferences(preview.models)
	}
	spec.startFeatures()
	if task != "" {
		c.session.Launch.Task = task
	}
	if err := c.session.Begin(); err != nil {
		return err
	}
	if c.unlockNew != nil {
		c.unlockNew()
		c.unlockNew = nil
	}
	return nil
}

func (l *Launcher) specFor(ctx context.Context, s *session.Session, preview *Preview) (podSpec, error) {
	spec := podSpec{Launcher: l, session: s, preview: preview}
	tree, err := stage.Scan(preview.Plan)
	if err != nil {
		return spec, err
	}
	if spec.staged, err = tree.Ensure(ProfilesDir(l.Sessions)); err != nil {
		return spec, fmt.Errorf("stage the profile for the pod: %w", err)
	}
	if spec.binary, err = pod.GuestBinary(l.site().Arch); err != nil {
		return spec, err
	}
	// A pod that is in use can't be replaced, so nothing slow is built for it.
	if l.prepared == nil {
		if _, complete := l.recallMachine(); !complete && inUse(s.Probe(ctx)) {
			spec.unbuilt = true
			return spec, l.findRegistries(ctx, &spec.machine)
		}
	}
	spec.machine, err = l.knownMachine(ctx)
	return spec, err
}

func inUse(probe session.Probe) bool {
	return probe.Pod == pod.Up && (probe.Running || probe.Clients > 0)
}

// apply brings the session's pod in line with the spec. A running pod that was made from the same
// spec only gets the new policy. Any other is replaced, unless an agent or a shell is using it:
// then it stays as it is, and the user is told.
func (p podSpec) apply(ctx context.Context, c *choice) error {
	s := p.session
	status := s.Probe(ctx)
	if status.Refusal != nil {
		return status.Refusal
	}
	up := status.Pod == pod.Up
	before := s.Launch
	p.recordLaunch()
	running, _ := os.ReadFile(p.digestFile())
	current := up && !status.GatewayLost && !p.unbuilt && string(running) == p.digest(ctx)
	if !current && inUse(status) {
		s.Launch = before
		if !c.rejoining && before.Harness != p.Adapter.Name {
			return notice.Errorf("the pod of %s is in use, and was made for %s", s.Name, before.Harness).
				Hinting("leave its shells, or run git omh s down %s", s.Name)
		}
		p.User.Notify(notice.New("pod-outdated",
			"the pod of %s is in use, so it keeps the profile, tools and mounts that it started with", s.Name).
			Hinting("git omh s down %s, then launch again", s.Name))
		current = true
		p.preview.servers.addNumberedRoutes()
	}
	if before.HooksHash != s.Launch.HooksHash {
		s.ForgetFailingChecks()
	}
	if before.Git != s.Launch.Git {
		s.PodTip = ""
	}
	if !status.Running {
		if err := s.Publish(ctx); err != nil {
			return err
		}
		if err := s.UpdateSubmodules(ctx); err != nil {
			return err
		}
	}
	prepared := p.prepareFeatures(ctx)
	defer prepared()
	if !current {
		return p.start(ctx)
	}
	if status.Running {
		s.Launch = before
		return p.rejoinPolicy(ctx, s, p.machine)
	}
	return p.pushPolicy(ctx, s, p.preview, p.machine)
}

func (p podSpec) recordLaunch() {
	encoded, _ := json.Marshal(p.preview.Profile.Hooks) // plain data always encodes
	launch := &p.session.Launch
	launch.Harness, launch.HarnessVersion, launch.Git = p.Adapter.Name, p.preview.Plan.Version, p.Settings.Git
	launch.RulesHash = fmt.Sprintf("%x", sha256.Sum256([]byte(compose.Concat(p.preview.Profile.Rules))))
	launch.HooksHash = fmt.Sprintf("%x", sha256.Sum256(encoded))
	launch.CountsFailures = p.Profile.Has("handoff") && p.Adapter.HookTarget().Dialect.On[hooks.ToolFailed].Name != ""
}

func (p podSpec) digestFile() string { return p.session.RunPath(".pod-digest") }

// digest also covers omh's binary and the identity of each folder in the cache, since a
// running pod holds on to the old ones after an upgrade, or after the cache is deleted.
func (p podSpec) digest(ctx context.Context) string {
	digest, spec := sha256.New(), p.pod(ctx)
	_ = json.NewEncoder(digest).Encode(spec)
	if info, err := os.Stat(p.binary); err == nil {
		fmt.Fprint(digest, info.Size(), info.ModTime().UnixNano())
	}
	for _, mount := range spec.Containers[0].Mounts {
		var stat syscall.Stat_t
		if strings.HasPrefix(mount.Source, p.Home.Cache+"/") && syscall.Stat(mount.Source, &stat) == nil {
			fmt.Fprintln(digest, stat.Ino)
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

func (p podSpec) start(ctx context.Context) (err error) {
	s := p.session
	defer trace.Step(ctx, "start the pod")()
	if p.machine, err = p.readyMachine(ctx); err != nil {
		return err
	}
	engine, spec := p.engine(), p.pod(ctx)
	if err := p.dropUnenforced(ctx, &spec.Containers[0].Limits); err != nil {
		return err
	}
	if err := p.prepareMounts(spec); err != nil {
		return fmt.Errorf("prepare the folders that the pod mounts: %w", err)
	}
	if err := p.sendCopies(ctx, spec); err != nil {
		return err
	}
	if err = engine.StartPod(ctx, spec); errors.Is(err, pod.ErrConflict) {
		if err = engine.RemovePod(ctx, spec.Name); err == nil {
			err = engine.StartPod(ctx, spec)
		}
	}
	if err != nil {
		return err
	}
	if err = s.Supervisor().WaitReady(ctx); err == nil {
		err = p.pushPolicy(ctx, s, p.preview, p.machine)
	}
	if err == nil {
		err = p.recordPod(ctx)
	}
	if err != nil {
		ctx := context.WithoutCancel(ctx)
		agent, _ := engine.Logs(ctx, spec.Name, "agent")
		gateway, _ := engine.Logs(ctx, spec.Name, "gateway")
		_ = engine.RemovePod(ctx, spec.Name) // the first error is the one to tell
		return notice.Errorf("the pod didn't start: %w%s", err, strings.TrimRight("\n"+agent+gateway, "\n")).
			Hinting("git omh doctor")
	}
	p.startServices(ctx)
	return nil
}

// recordPod notes what the pod was made from, and points the session's link at its profile in one step.
func (p podSpec) recordPod(ctx context.Context) error {
	link := p.session.RunPath(p.Adapter.Name)
	target, err := filepath.Rel(filepath.Dir(link), p.staged)
	if err != nil {
		return err
	}
	_ = os.Remove(link + ".new")
	// The digest describes a running pod, which no reboot leaves, so it isn't worth a sync.
	return errors.Join(os.Symlink(target, link+".new"), os.Rename(link+".new", link),
		os.WriteFile(p.digestFile(), []byte(p.digest(ctx)), 0o600))
}

func (p podSpec) dropUnenforced(ctx context.Context, limits *pod.Limits) error {
	if *limits == (pod.Limits{}) {
		return nil
	}
	info, err := p.engine().Info(ctx)
	var dropped []string
	if limits.Memory != 0 && !info.Enforces.Memory {
		dropped, limits.Memory = append(dropped, "memory_limit"), 0
	}
	if limits.CPUs != 0 && !info.Enforces.CPUs {
		dropped, limits.CPUs = append(dropped, "cpus"), 0
	}
	if limits.Pids != 0 && !info.Enforces.Pids {
		dropped, limits.Pids = append(dropped, "pids_limit"), 0
	}
	if dropped == nil || err != nil {
		return err
	}
	const unenforced = "not enforced, since this machine gives you no cgroup controller for it: %s"
	warning := notice.New("limit-unenforced", unenforced, strings.Join(dropped, ", ")).
		Hinting("use cgroups v2, with Delegate=cpu memory pids on user@.service")
	if info.IsCluster {
		warning = notice.New("limit-unenforced", "not enforced on a cluster: %s", strings.Join(dropped, ", ")).
			Hinting("its administrator can set podPidsLimit for each node")
	}
	p.User.Notify(warning)
	return nil
}

// Down stops the session's agent and removes its pod.
func Down(ctx context.Context, s *session.Session) error {
	if _, err := os.Stat(s.SocketPath()); err != nil && s.State(ctx) == session.Stopped {
		return nil
	}
	_ = s.Supervisor().StopAgent(ctx) // lets the harness save its state; there may be none
	if err := s.Engine().RemovePod(ctx, s.PodName()); err != nil {
		return err
	}
	return errors.Join(s.GiveUpLostVolume(ctx), agentdir.Dir(s.SocketPath()).RemoveAll())
}
