package kubernetes

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/copied"
)

// User is the uid and the gid of every container. A cluster knows nothing of the user's own.
const User = 1000

const (
	claimVolume    = "files"
	accountsVolume = "accounts"
	archLabel      = "kubernetes.io/arch"
)

// A share is what the scheduler sets aside for a container.
type share struct{ milliCPUs, memory int64 }

var (
	// agentShare is for a harness that mostly waits for its model, and helperShare for any other container.
	agentShare  = share{100, 512 << 20}
	helperShare = share{10, 64 << 20}
)

// newPod returns a pod with no containers yet, which meets the restricted level of Pod Security.
func (b *Backend) newPod(name, network string) *podObject {
	p := &podObject{
		typeMeta: typeMeta{"v1", "Pod"},
		Metadata: metadata{Name: name, Labels: b.labels(network), Annotations: map[string]string{}},
		Spec: podSpec{
			RestartPolicy: "Never", GraceSeconds: 5, RuntimeClass: b.RuntimeClass,
			MountToken: false, ServiceLinks: false,
			Security: podSecurity{
				NonRoot: true, User: User, Group: User, Seccomp: seccomp{"RuntimeDefault"},
				// Otherwise each start would go through every file of the volume.
				FSGroup: User, FSGroupChange: "OnRootMismatch",
			},
		},
	}
	if network != openNetwork {
		// The supervisor serves DNS and the web ports on its loopback.
		p.Spec.Security.Sysctls = []nameValue{{Name: "net.ipv4.ip_unprivileged_port_start", Value: "0"}}
	}
	return p
}

// add gives a pod a container, with the volumes that it mounts.
func (b *Backend) add(p *podObject, c pod.Container, reserved share) {
	p.Spec.Containers = append(p.Spec.Containers, b.containerOf(p, c, reserved))
}

func (b *Backend) containerOf(p *podObject, c pod.Container, reserved share) container {
	made := container{
		Name: label(c.Name), Image: c.Image, Command: literal(c.Command...), Args: literal(c.Args...),
		WorkDir: c.WorkDir, Resources: resourcesOf(c.Limits, reserved),
	}
	made.Security.Capabilities.Drop = []string{"ALL"}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		made.Env = append(made.Env, nameValue{Name: name, Value: literal(c.Env[name])[0]})
	}
	for _, mount := range c.Mounts {
		if mount.Sockets {
			// It is writable even for a caller, since the ferry makes the sockets there.
			made.Mounts = append(made.Mounts, p.memoryAt(mount.Target))
			continue
		}
		p.addVolume(volume{Name: claimVolume, Claim: claimSource{b.Owner.Volume()}})
		p.Metadata.Labels[volumeLabel] = "true"
		made.Mounts = append(made.Mounts, volumeMount{claimVolume, mount.Target, mount.Source, mount.ReadOnly})
	}
	for _, target := range c.Tmpfs {
		made.Mounts = append(made.Mounts, p.memoryAt(target))
	}
	if p.Spec.Containers == nil && c.Env["HOME"] != "" {
		made.Mounts = append(made.Mounts, p.accounts(c.Env["HOME"], cmp.Or(c.Env["SHELL"], "/bin/sh"))...)
	}
	if image, pushed := b.recordOf(c.Image); pushed {
		p.Spec.NodeSelector = map[string]string{archLabel: image.Arch}
	}
	return made
}

// literal keeps Kubernetes from expanding $(NAME), and from halving $$.
func literal(words ...string) []string {
	var escaped []string
	for _, word := range words {
		escaped = append(escaped, strings.ReplaceAll(word, "$", "$$"))
	}
	return escaped
}

func (p *podObject) addVolume(v volume) {
	if !slices.ContainsFunc(p.Spec.Volumes, func(other volume) bool { return other.Name == v.Name }) {
		p.Spec.Volumes = append(p.Spec.Volumes, v)
	}
}

func (p *podObject) memoryAt(target string) volumeMount {
	name := "memory-" + strconv.Itoa(len(p.Spec.Volumes))
	p.addVolume(volume{Name: name, EmptyDir: emptyDir{Medium: "Memory"}})
	return volumeMount{Volume: name, Path: target}
}

// accounts gives the user a name, as Podman does. Node, ssh and PostgreSQL fail for a uid that has none.
func (p *podObject) accounts(home, shell string) []volumeMount {
	p.Metadata.Annotations[passwdAnnotation] = fmt.Sprintf(
		"root:*:0:0::/root:/bin/sh\nagent:*:%d:%[1]d::%s:%s\nnobody:*:65534:65534::/:/bin/false\n", User, home, shell)
	p.Metadata.Annotations[groupAnnotation] = fmt.Sprintf("root:*:0:\nagent:*:%d:\nnogroup:*:65534:\n", User)
	p.addVolume(volume{Name: accountsVolume, Downward: downward{[]downwardFile{
		{"passwd", fieldRef{"metadata.annotations['" + passwdAnnotation + "']"}},
		{"group", fieldRef{"metadata.annotations['" + groupAnnotation + "']"}},
	}}})
	return []volumeMount{{accountsVolume, "/etc/passwd", "passwd", true}, {accountsVolume, "/etc/group", "group", true}}
}

// resourcesOf always names a request, which would otherwise be as large as the limit.
func resourcesOf(limits pod.Limits, reserved share) resources {
	var r resources
	if limits.CPUs > 0 {
		milliCPUs := int64(math.Ceil(limits.CPUs * 1000))
		r.Limits.CPU = fmt.Sprintf("%dm", milliCPUs)
		reserved.milliCPUs = min(reserved.milliCPUs, milliCPUs)
	}
	if limits.Memory > 0 {
		r.Limits.Memory = strconv.FormatInt(limits.Memory, 10)
		reserved.memory = min(reserved.memory, limits.Memory)
	}
	r.Requests = amounts{CPU: fmt.Sprintf("%dm", reserved.milliCPUs), Memory: strconv.FormatInt(reserved.memory, 10)}
	return r
}

// place keeps a pod on the node that has a claim which only one node can mount. That is wherever the owner's
// other pods are, the keeper among them. The scheduler lets the first pod of such a set go anywhere.
func (b *Backend) place(p *podObject, claim claimObject) {
	if p.Metadata.Labels[volumeLabel] == "" || slices.Contains(claim.Spec.AccessModes, "ReadWriteMany") {
		return
	}
	p.Spec.Affinity.Pods.Required = []affinityTerm{{
		Selector:    selector{Labels: map[string]string{copied.OwnerLabel: string(b.Owner), volumeLabel: "true"}},
		TopologyKey: "kubernetes.io/hostname",
	}}
}
