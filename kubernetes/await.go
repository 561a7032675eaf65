package kubernetes

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
)

const (
	defaultPatience = 10 * time.Minute
	// inquiryInterval is how often a slow start is asked what it waits for.
	inquiryInterval = 5 * time.Second
)

// A change is one event of a watch.
type change struct {
	Type string    `json:"type"`
	Pod  podObject `json:"object"`
}

// await returns the pods, by name, once the wanted container of each runs. It fails as soon as
// one of them can't start, and otherwise when patience runs out, with what they were waiting for.
func (b *Backend) await(ctx context.Context, selecting string, wanted map[string]string) (map[string]podObject, error) {
	defer trace.Start(ctx, "engine", "wait for the pods")()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes, broken := make(chan change), make(chan error, 1)
	go func() { broken <- b.watch(ctx, selecting, changes) }()
	inquiries := time.NewTicker(inquiryInterval)
	defer inquiries.Stop()
	patience := cmp.Or(b.Patience, defaultPatience)
	impatient := time.After(patience)

	pods := map[string]podObject{}
	var told string
	for {
		late := slices.Sorted(maps.Keys(wanted))
		late = slices.DeleteFunc(late, func(name string) bool {
			return pods[name].runs(wanted[name]) && pods[name].Status.IP != ""
		})
		if len(late) == 0 {
			return pods, nil
		}
		select {
		case err := <-broken:
			return nil, err
		case c := <-changes:
			name := c.Pod.Metadata.Name
			pods[name] = c.Pod
			if err := b.doomed(ctx, c, wanted[name]); err != nil {
				return nil, err
			}
		case <-inquiries.C:
			d := b.delayOf(ctx, late, pods)
			if d.final {
				return nil, notice.Errorf("the cluster %s can't start the pod %s: %s", b.Context, d.pod, d.cause).
					Hinting("%s", d.hint)
			}
			if d.cause != told {
				told = d.cause
				b.tell(fmt.Sprintf("waiting for the pod %s: %s", d.pod, d.cause))
			}
		case <-impatient:
			d := b.delayOf(ctx, late, pods)
			return nil, notice.Errorf("the cluster %s didn't start the pod %s within %s: %s",
				b.Context, d.pod, patience, d.cause).Hinting("%s", d.hint)
		}
	}
}

// watch sends each pod as it is, and again at each change, until ctx ends or kubectl fails.
func (b *Backend) watch(ctx context.Context, selecting string, changes chan<- change) error {
	for {
		var stderr bytes.Buffer
		cmd := b.kubectl(ctx, "get", "pods", selecting, "--watch", "--output-watch-events", "--output=json")
		cmd.Stderr = &stderr
		stdout, err := cmd.StdoutPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			return b.failed(ctx, "watch the pods", err, "")
		}
		for decoder := json.NewDecoder(stdout); ctx.Err() == nil; {
			var c change
			if decoder.Decode(&c) != nil {
				break
			}
			select {
			case changes <- c:
			case <-ctx.Done():
			}
		}
		stdout.Close()
		if err := errors.Join(cmd.Wait(), ctx.Err()); err != nil {
			return b.failed(ctx, "watch the pods", err, stderr.String())
		}
		time.Sleep(200 * time.Millisecond) // a server or a proxy may end a watch whenever it likes
	}
}

// doomed returns why a pod's container will never run, or nil if it still may.
func (b *Backend) doomed(ctx context.Context, c change, wanted string) error {
	p := c.Pod
	refusal := func(cause string) *notice.Error {
		return notice.Errorf("the cluster %s can't start the pod %s: %s", b.Context, p.Metadata.Name, cause)
	}
	if c.Type == "DELETED" || !p.Metadata.Deleted.IsZero() {
		return refusal("it was removed while it started").Hinting("run the command again")
	}
	for _, status := range slices.Concat(p.Status.InitContainers, p.Status.Containers) {
		waiting, ended := status.State.Waiting, status.State.Terminated
		switch {
		case waiting != nil && cannotPull(*waiting):
			b.forgetImage(p.imageOf(status.Name))
			return refusal("its image can't be pulled: "+waiting.String()).
				Hinting("the nodes need to reach %s, with an imagePullSecret on the namespace's default "+
					"service account if it is private; the next launch pushes the image again", b.Registry)
		case waiting != nil && strings.HasSuffix(waiting.Reason, "Error"):
			return refusal(waiting.String()).Hinting("%s", b.spell("get", "events"))
		case ended != nil && (status.Name == wanted || status.Name == gateContainer && ended.Exit != 0):
			log, _ := b.logOf(ctx, p.Metadata.Name, status.Name) // the status says enough without it
			cause := fmt.Sprintf("%s ended with status %d (%s)\n%s", status.Name, ended.Exit, ended, notice.Escape(log))
			return refusal(strings.TrimSpace(cause)).Hinting("git omh doctor")
		}
	}
	if p.ended() {
		return refusal(p.Status.String()).Hinting("run the command again")
	}
	return nil
}

func cannotPull(waiting explanation) bool {
	// A node that starts many pods at once holds some pulls back, and tries them again itself.
	throttled := strings.Contains(waiting.Message, "QPS exceeded")
	return waiting.Reason == "InvalidImageName" || waiting.Reason == "ErrImageNeverPull" ||
		(waiting.Reason == "ErrImagePull" || waiting.Reason == "ImagePullBackOff") && !throttled
}

// A delay is why a pod hasn't started. It is final if waiting won't help.
type delay struct {
	pod, cause, hint string
	final            bool
}

// delayOf explains the first of the late pods for which the cluster gives a reason.
func (b *Backend) delayOf(ctx context.Context, late []string, pods map[string]podObject) delay {
	for _, name := range late {
		if d, unplaced := b.schedulingDelay(pods[name]); unplaced {
			return d
		}
	}
	hint := b.spell("get", "events")
	for _, name := range late {
		// The rest of what a node has to say is in events. Without them the delay only goes unexplained.
		warnings, _ := list[explanation](ctx, b, "list the events", "events",
			"--field-selector=type=Warning,reason!=FailedScheduling,involvedObject.uid="+pods[name].Metadata.UID)
		if len(warnings) == 0 {
			continue
		}
		last := warnings[len(warnings)-1]
		if strings.Contains(last.Message, "no runtime for") {
			return delay{name, last.String(), "install that runtime on the nodes, or change runtime_class", true}
		}
		return delay{pod: name, cause: last.String(), hint: hint}
	}
	return delay{pod: late[0], cause: "its node is pulling the image or mounting the volume", hint: hint}
}

func (b *Backend) schedulingDelay(p podObject) (d delay, unplaced bool) {
	at := slices.IndexFunc(p.Status.Conditions, func(c condition) bool {
		return c.Type == "PodScheduled" && c.Status == "False"
	})
	if at < 0 {
		return d, false
	}
	// What follows is the scheduler's account of its search for a pod to evict.
	message, _, _ := strings.Cut(p.Status.Conditions[at].Message, " preemption:")
	d = delay{pod: p.Metadata.Name, cause: "no node can take it: " + notice.EscapeLine(message)}
	switch arch := p.Spec.NodeSelector[archLabel]; {
	case strings.Contains(message, "PersistentVolumeClaim"), strings.Contains(message, "persistent volumes"):
		d.hint = "the cluster needs a default storage class, or make the claim " + b.Owner.Volume() + " yourself"
	case strings.Contains(message, "Insufficient"), strings.Contains(message, "Too many pods"):
		d.hint = "stop a session with git omh s down; only a ReadWriteMany claim lets pods use more than one node"
	case strings.Contains(message, "node affinity/selector") && arch != "":
		d.cause += " It needs a node with the architecture " + arch + ", since its image was built on this computer."
		d.hint = "add such nodes, check runtime_class, or run omh on a computer with the cluster's architecture"
	default:
		d.hint = b.spell("get", "events")
	}
	return d, true
}
