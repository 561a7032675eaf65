package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/guest/gateway"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

type netCmd struct {
	Show  netShowCmd  `cmd:"" default:"withargs" help:"List the hosts that a session was allowed and refused."`
	Allow netAllowCmd `cmd:"" help:"Allow hosts in this repository, its running pods included."`
}

type netShowCmd struct{ sessionArg }

type netReport struct {
	Session string              `json:"session"`
	Allowed []gateway.HostCount `json:"allowed"`
	Refused []gateway.HostCount `json:"refused"`
}

func (c *netShowCmd) Run(env *Env) error {
	s, log, err := env.gatewayLog(c.Name)
	if err != nil {
		return err
	}
	return env.Report(netReport{s.Name, log.Allowed(), log.Refused()})
}

func (r netReport) print(p *printer) {
	var rows [][]string
	for _, host := range slices.Concat(r.Refused, r.Allowed) {
		rows = append(rows, []string{host.Host, either(host.Refused, "refused", "allowed"), fmt.Sprint(host.Count), age(host.Last) + " ago", host.Reason})
	}
	if rows == nil {
		p.line("%s has asked for no host", r.Session)
		return
	}
	p.table([]string{"HOST", "VERDICT", "TIMES", "LAST", "NOTE"}, rows)
}

type netAllowCmd struct {
	Hosts   []string `arg:"" sep:"none" help:"Names or addresses, as allow_hosts takes them: example.com, '*.example.com:8443'."`
	Session string   `short:"s" placeholder:"NAME" predict:"session" help:"Allow them only in this session's running pod, until its next launch, and save nothing."`
}

type netAllowReport struct {
	Hosts []string `json:"hosts"`
	// File is empty if nothing was saved.
	File string   `json:"file"`
	Pods []string `json:"pods"`
}

func (c *netAllowCmd) Run(env *Env) error {
	for _, host := range c.Hosts {
		if _, err := gateway.ParseHostPattern(host); err != nil {
			return notice.Usagef("%w", err).Hinting("git omh net allow example.com '*.example.com:8443'")
		}
	}
	place, err := env.Place()
	if err != nil {
		return err
	}
	r := netAllowReport{Hosts: c.Hosts, Pods: []string{}}
	if c.Session != "" {
		s, err := place.Session(env.Ctx, c.Session)
		if err != nil {
			return err
		} else if podState(env.Ctx, s) == "stopped" {
			return notice.Errorf("the pod of %s is not running", s.Name).Hinting("leave out --session to save the hosts for every launch")
		} else if err := r.allowIn(env, s); err != nil {
			return err
		}
		return env.Report(r)
	}
	if r.File, err = c.save(env, place); err != nil {
		return err
	}
	sessions, err := place.Sessions.List(env.Ctx)
	for _, s := range sessions {
		if podState(env.Ctx, s) != "stopped" {
			err = errors.Join(err, r.allowIn(env, s))
		}
	}
	return errors.Join(env.Report(r), err)
}

func (r *netAllowReport) allowIn(env *Env, s *session.Session) error {
	err := launch.Allow(env.Ctx, s, r.Hosts)
	if err == nil {
		r.Pods = append(r.Pods, s.Name)
	}
	return err
}

// save writes the whole list in force, since the local layer replaces the others' lists.
func (c *netAllowCmd) save(env *Env, place *workspace.Place) (file string, err error) {
	if err := env.Home.Prepare(); err != nil {
		return "", err
	}
	// The list is read and then written, which a second omh must not come between.
	unlock, err := atomicfile.Lock(env.Ctx, place.Sessions.StatePath("locks", ".allow.lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	w, err := place.Resolve(env.Ctx)
	if err != nil {
		return "", err
	}
	if w.Settings.Network == settings.NetworkNone {
		return "", notice.Errorf(`network is "none", so no host can be allowed`).Hinting("git omh repo set network allowlist")
	}
	hosts := slices.Clone(w.Settings.AllowHosts)
	for _, host := range c.Hosts {
		if !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	change, err := editorOf(w, settings.Local).Set(env.Ctx, "allow_hosts", hosts)
	return change.File, err
}

func (r netAllowReport) print(p *printer) {
	if r.File != "" {
		p.line("%s: allow_hosts has %s", r.File, strings.Join(r.Hosts, ", "))
	}
	for _, pod := range r.Pods {
		p.line("the running pod of %s may now reach %s", pod, strings.Join(r.Hosts, ", "))
	}
}
