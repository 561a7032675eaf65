package kubernetes

import (
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// Words for a container's state, as pod.ContainerState has them.
const (
	created = "created"
	running = "running"
	exited  = "exited"
)

func (e explanation) String() string {
	return notice.EscapeLine(strings.Trim(e.Reason+": "+e.Message, ": \n"))
}

func (s podStatus) stateOf(container string) string {
	if s.ended() {
		return exited
	}
	for _, status := range slices.Concat(s.InitContainers, s.Containers) {
		switch {
		case status.Name != container:
		case status.State.Running != nil:
			return running
		case status.State.Terminated != nil:
			return exited
		}
	}
	return created
}

func (s podStatus) ended() bool { return s.Phase == "Succeeded" || s.Phase == "Failed" }

func (p podObject) ended() bool { return p.Status.ended() }

func (p podObject) runs(container string) bool { return p.Status.stateOf(container) == running }

// imageOf returns "" if the pod has no such container.
func (p podObject) imageOf(name string) string {
	for _, c := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		if c.Name == name {
			return c.Image
		}
	}
	return ""
}
