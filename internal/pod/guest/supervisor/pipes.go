package supervisor

import (
	"os"
	"sync"
	"syscall"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

func (s *supervisor) runOnPipes(conn *wire.Conn, command wire.Command) error {
	ours, theirs, err := openPipes()
	if err != nil {
		return err
	}
	defer ours.close()
	j, err := s.admit(command, nil, theirs)
	theirs.close()
	if err != nil {
		return err
	}
	defer close(j.reported)
	s.ready(conn)

	go func() {
		relayInput(conn, j, ours[0])
		j.stop(syscall.SIGTERM)
	}()
	var output sync.WaitGroup
	for kind, from := range map[wire.Kind]*os.File{wire.Stdout: ours[1], wire.Stderr: ours[2]} {
		output.Go(func() {
			relayOutput(j.process, from, func(chunk []byte) { _ = conn.Send(kind, chunk) })
		})
	}
	s.await(j)
	output.Wait()
	return conn.SendJSON(wire.Exit, j.status)
}

func openPipes() (ours, theirs stdio, err error) {
	for i := range ours {
		if ours[i], theirs[i], err = os.Pipe(); err != nil {
			ours.close()
			theirs.close()
			return stdio{}, stdio{}, err
		}
	}
	ours[0], theirs[0] = theirs[0], ours[0] // input flows the other way
	return ours, theirs, nil
}

func (s stdio) close() {
	for _, file := range s {
		_ = file.Close()
	}
}
