package session

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// A Port is a TCP port of a session's pod.
type Port struct {
	Port      int  `json:"port"`
	Listening bool `json:"listening,omitempty"`
	// Program is what listens, if it is in the agent's container. Address is where the host serves the port.
	Program string `json:"program,omitempty"`
	Address string `json:"address,omitempty"`
}

// listSockets prints "PORT PID PROGRAM" for each socket that listens, with the port in hexadecimal.
const listSockets = `
cat /proc/net/tcp /proc/net/tcp6 | while read -r _ local _ state _ _ _ _ _ inode _; do
	[ "$state" = 0A ] || continue
	owner=$(find /proc/[0-9]*/fd -lname "socket:\[$inode\]" -print -quit | cut -d/ -f3)
	echo "${local##*:} ${owner:-0} $(cat "/proc/${owner:-0}/comm")"
done`

// Ports lists what listens in the pod, apart from omh's own bridges, and what is served in the background.
func (s *Session) Ports(ctx context.Context) ([]Port, error) {
	probe := s.Probe(ctx)
	if probe.Pod != pod.Up {
		return []Port{}, probe.Refusal
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var listing boundedBuffer
	command := client.Command{Argv: []string{"sh", "-c", listSockets}}
	if _, err := s.Supervisor().Run(ctx, command, client.Streams{Out: &listing}); err != nil {
		return nil, err
	}
	ports := append([]Port{}, s.forwarded()...)
	for line := range strings.Lines(listing.text.String()) {
		const supervisor = "1"
		fields := strings.SplitN(line, " ", 3)
		number, err := strconv.ParseUint(fields[0], 16, 16)
		if err != nil || len(fields) != 3 || fields[1] == supervisor {
			continue
		}
		program := strings.TrimSpace(fields[2])
		isFerry := program == path.Base(paths.Omh) && wire.FerryPort <= number && number <= wire.IngressCanaryPort
		if !isFerry {
			ports = withListener(ports, int(number), program)
		}
	}
	slices.SortStableFunc(ports, func(a, b Port) int { return a.Port - b.Port })
	return ports, nil
}

func withListener(ports []Port, number int, program string) []Port {
	if !slices.ContainsFunc(ports, func(p Port) bool { return p.Port == number }) {
		ports = append(ports, Port{Port: number})
	}
	for i := range ports {
		if ports[i].Port == number {
			ports[i].Listening, ports[i].Program = true, program
		}
	}
	return ports
}

// A boundedBuffer takes an answer from the pod, which could be endless.
type boundedBuffer struct{ text bytes.Buffer }

func (b *boundedBuffer) Write(more []byte) (int, error) {
	if b.text.Len()+len(more) > 1<<20 {
		return 0, errors.New("the pod's answer is past the limit of 1 MiB")
	}
	return b.text.Write(more)
}
