package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/traffic"
)

type netCmd struct {
	Show  netShowCmd  `cmd:"" default:"withargs" help:"List the hosts that a session was allowed and refused."`
	Allow netAllowCmd `cmd:"" help:"Allow hosts in this repository, its running pods included."`
}

type netShowCmd struct{ sessionArg }

type netReport struct {
	Session string              `json:"session"`
	Allowed []traffic.HostCount `json:"allowed"`
	Refused []traffic.HostCount `json:"refused"`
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
		rows = append(
			rows,
			[]string{
				host.Host,
				either(host.Refused, "refused", "allowed"),
				fmt.Sprint(host.Count),
				age(host.Last) + " ago",
				host.Reason,
			},
		)
	}
	if rows == nil {
		p.line("%s has asked for no host", r.Session)
		return
	}
	p.table([]string{"HOST", "VERDICT", "TIMES", "LAST", "NOTE"}, rows)
}

type netAllowCmd struct {
	Hosts   []string `arg:"" sep:"none" help:"Names or addresses, as allow_hosts takes them: example.com, '*.example.com:8443'."`
	Local   bool     `xor:"where" help:"Save them in your own untracked settings, which is the default."`
	Session string   `xor:"where" short:"s" placeholder:"NAME" predict:"session" help:"Allow them only in this session's running pod, until its next launch, and save nothing."`
}

type netAllowReport struct {
	Hosts []string `json:"hosts"`
	// File is empty if nothing was saved.
	File string   `json:"file"`
	Pods []string `json:"pods"`
}

func (c *netAllowCmd) Run(env *Env) error {
	for _, host := range c.Hosts {
		if _, err := policy.ParseHostPattern(host); err != nil {
			return notice.Usagef("%w", err).Hinting("git omh net allow example.com '*.example.com:8443'")
		}
	}
	place, err := env.Place()
	if err != nil {
		return err
	}
	if c.Session != "" {
		s, err := place.Session(env.Ctx, c.Session)
		if err != nil {
			return err
		}
		if err := launch.Allow(env.Ctx, s, c.Hosts); err != nil {
			return err
		}
		return env.Report(netAllowReport{Hosts: c.Hosts, Pods: []string{s.Name}})
	}
	file, err := place.SaveAllowedHosts(env.Ctx, c.Hosts)
	if err != nil {
		return err
	}
	pods, err := launch.AllowInAll(env.Ctx, place.Sessions, c.Hosts)
	return errors.Join(env.Report(netAllowReport{Hosts: c.Hosts, File: file, Pods: pods}), err)
}

func (r netAllowReport) print(p *printer) {
	if r.File != "" {
		p.line("%s: allow_hosts has %s", r.File, strings.Join(r.Hosts, ", "))
	}
	for _, pod := range r.Pods {
		p.line("the running pod of %s may now reach %s", pod, strings.Join(r.Hosts, ", "))
	}
}
