package cli

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

type portCmd struct {
	Words      []string `arg:"" optional:"" name:"[session] port" predict:"session" help:"Ports of the pod, each PORT or YOURS:PORT, after the session's name if you like. With none, list what is listening."`
	On         *int     `placeholder:"PORT" help:"The port on your loopback. The default is the same one, and 0 is any."`
	Background bool     `short:"d" xor:"mode" help:"Return at once, and serve the ports until the pod stops."`
	Stop       bool     `xor:"mode" help:"Stop serving these ports in the background, or all of them."`
	Inherited  bool     `hidden:"" xor:"mode"`
}

// A portPair is a port of the pod, and the one of the host's that is to lead to it.
type portPair struct{ pod, host int }

func (c *portCmd) Run(env *Env) error {
	name, pairs, err := c.parse()
	if err != nil {
		return err
	}
	if len(pairs) > 0 && !c.Stop && !c.Inherited {
		return c.serve(env, name, pairs)
	}
	s, err := env.Session(name)
	switch {
	case err != nil:
		return err
	case c.Inherited && len(pairs) == 1:
		return s.ServeInherited(env.Ctx, pairs[0].pod)
	case c.Stop:
		return stopPorts(env, s, pairs)
	}
	ports, err := s.Ports(env.Ctx)
	if err != nil {
		return err
	}
	return env.Report(portListReport{s.Name, ports})
}

func (c *portCmd) parse() (name string, pairs []portPair, err error) {
	usage := notice.Usagef("s port takes one session, and ports from 1 to 65535").
		Hinting("git omh s port 3000 8081:8080")
	for _, word := range c.Words {
		if strings.Trim(word, "0123456789:") != "" {
			if name != "" {
				return "", nil, usage
			}
			name = word
			continue
		}
		host, pod, _ := strings.Cut(word, ":")
		hostPort, hostErr := strconv.ParseUint(host, 10, 16)
		podPort, podErr := strconv.ParseUint(cmp.Or(pod, host), 10, 16)
		if hostErr != nil || podErr != nil || podPort == 0 {
			return "", nil, usage
		}
		pairs = append(pairs, portPair{pod: int(podPort), host: int(hostPort)})
	}
	switch {
	case c.Background && pairs == nil:
		return "", nil, usage
	case c.On != nil && len(pairs) != 1:
		return "", nil, notice.Usagef("--on is for one port").Hinting("write each as YOURS:PORT, such as 8081:8080")
	case c.On != nil:
		pairs[0].host = *c.On
	}
	return name, pairs, nil
}

func (c *portCmd) serve(env *Env, name string, pairs []portPair) error {
	s, _, err := env.RunningSession(name)
	if err != nil {
		return err
	}
	r := portReport{Session: s.Name, Background: c.Background}
	var forwarders []*session.Forwarder
	for _, pair := range pairs {
		forwarder, err := s.Forward(pair.pod, pair.host)
		if err != nil {
			return err
		}
		defer forwarder.Close()
		forwarders = append(forwarders, forwarder)
		r.Ports = append(r.Ports, session.Port{Port: pair.pod, Address: forwarder.Address()})
	}
	r.Port, r.Address = r.Ports[0].Port, r.Ports[0].Address
	if c.Background {
		return handOver(env, forwarders, r)
	}
	if err := env.Report(r); err != nil {
		return err
	}
	serving, ctx := errgroup.WithContext(env.Ctx)
	for _, forwarder := range forwarders {
		serving.Go(func() error { return forwarder.Serve(ctx) })
	}
	return serving.Wait()
}

func handOver(env *Env, forwarders []*session.Forwarder, r portReport) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for i, forwarder := range forwarders {
		args := []string{"s", "port", "--inherited", "omh/" + r.Session, fmt.Sprint(r.Ports[i].Port)}
		if err := forwarder.HandOver(self, args...); err != nil {
			return err
		}
	}
	return env.Report(r)
}

type portReport struct {
	Session string `json:"session"`
	// Port and Address are the first of Ports.
	Port       int            `json:"port"`
	Address    string         `json:"address"`
	Ports      []session.Port `json:"ports"`
	Background bool           `json:"background"`
}

func (r portReport) print(p *printer) {
	until := either(r.Background, "its pod stops, or git omh s port --stop", "you press Ctrl-C")
	for _, port := range r.Ports {
		p.line("port %d of %s is at http://%s until %s", port.Port, r.Session, port.Address, until)
	}
}

type portListReport struct {
	Session string         `json:"session"`
	Ports   []session.Port `json:"ports"`
}

func (r portListReport) print(p *printer) {
	if len(r.Ports) == 0 {
		p.line("nothing is listening in %s", r.Session)
		return
	}
	var rows [][]string
	for _, port := range r.Ports {
		program := either(port.Listening, cmp.Or(port.Program, "-"), "(not listening)")
		address := either(port.Address == "", "-", "http://"+port.Address)
		rows = append(rows, []string{fmt.Sprint(port.Port), program, address})
	}
	p.table([]string{"PORT", "PROGRAM", "SERVED AT"}, rows)
}

type portStopReport portListReport

func stopPorts(env *Env, s *session.Session, pairs []portPair) error {
	var ports []int
	for _, pair := range pairs {
		ports = append(ports, pair.pod)
	}
	stopped, err := s.StopForwarding(env.Ctx, ports)
	if err != nil {
		return err
	}
	return env.Report(portStopReport{s.Name, stopped})
}

func (r portStopReport) print(p *printer) {
	if len(r.Ports) == 0 {
		p.line("no such port of %s is served in the background", r.Session)
	}
	for _, port := range r.Ports {
		p.line("port %d of %s is no longer at %s", port.Port, r.Session, port.Address)
	}
}
