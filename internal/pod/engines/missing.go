package engines

import (
	"context"
	"net"

	"github.com/git-omh/git-omh/internal/file/mirror"
	"github.com/git-omh/git-omh/internal/pod"
)

// missing is an engine that isn't set up. A session that was made on it is then out of reach, and not gone.
type missing struct{ err error }

func (m missing) Check(context.Context) error                              { return m.err }
func (m missing) Info(context.Context) (pod.Info, error)                   { return pod.Info{}, m.err }
func (m missing) StartPod(context.Context, pod.Spec) error                 { return m.err }
func (m missing) RemovePod(context.Context, string) error                  { return m.err }
func (m missing) State(context.Context, string, string) (pod.State, error) { return pod.Unknown, m.err }
func (m missing) ListPods(context.Context, string) ([]pod.Listing, error)  { return nil, m.err }
func (m missing) Logs(context.Context, string, string) (string, error)     { return "", m.err }
func (m missing) Dial(context.Context, pod.Socket) (net.Conn, error)       { return nil, m.err }
func (m missing) Build(context.Context, pod.Build) (string, error)         { return "", m.err }
func (m missing) ImageExists(context.Context, string) (bool, error)        { return false, m.err }
func (m missing) ImageID(context.Context, string) (string, error)          { return "", m.err }
func (m missing) RemoveImage(context.Context, string) error                { return m.err }

func (m missing) RunOnce(context.Context, pod.Container) (pod.Result, error) {
	return pod.Result{}, m.err
}

func (m missing) Copies() pod.Copies                             { return m }
func (m missing) Site(context.Context) (pod.Site, error)         { return pod.Site{}, m.err }
func (m missing) Move(context.Context, string, string) error     { return m.err }
func (m missing) Delete(context.Context, ...string) error        { return m.err }
func (m missing) List(context.Context, string) ([]string, error) { return nil, m.err }
func (m missing) Relay(context.Context, pod.Relay) error         { return m.err }

func (m missing) Pull(context.Context, ...mirror.Tree) (mirror.Report, error) {
	return mirror.Report{}, m.err
}
func (m missing) Push(context.Context, ...mirror.Tree) (mirror.Report, error) {
	return mirror.Report{}, m.err
}
