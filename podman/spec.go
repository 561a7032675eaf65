package podman

import (
	"fmt"
	"maps"
	"os"

	"github.com/git-omh/git-omh/internal/pod"
)

// ContainerName is what Podman calls a pod's container.
func ContainerName(podName, container string) string { return podName + "-" + container }

// containerSpec is the part of libpod's SpecGenerator that omh sets. What
// containers.conf could loosen is spelt out, even where it is the zero value.
type containerSpec struct {
	Name            string            `json:"name"`
	Pod             string            `json:"pod,omitempty"`
	Labels          map[string]string `json:"labels,omitempty"`
	Image           string            `json:"image"`
	Entrypoint      []string          `json:"entrypoint"`
	Args            []string          `json:"command,omitempty"`
	Sysctl          map[string]string `json:"sysctl,omitempty"`
	Env             map[string]string `json:"env,omitempty"`
	EnvHost         bool              `json:"env_host"`
	HTTPProxy       bool              `json:"httpproxy"`
	WorkDir         string            `json:"work_dir,omitempty"`
	Mounts          []mountSpec       `json:"mounts,omitempty"`
	Volumes         []namedVolume     `json:"volumes,omitempty"`
	ImageVolumes    string            `json:"image_volume_mode"`
	User            string            `json:"user"`
	PasswdEntry     string            `json:"passwd_entry,omitempty"`
	UserNS          namespace         `json:"userns"`
	NetNS           namespace         `json:"netns"`
	PidNS           namespace         `json:"pidns"`
	IpcNS           namespace         `json:"ipcns"`
	CapDrop         []string          `json:"cap_drop"`
	NoNewPrivileges bool              `json:"no_new_privileges"`
	SELinux         []string          `json:"selinux_opts"`
	Systemd         string            `json:"systemd"`
	Volatile        bool              `json:"volatile"`
	StopTimeout     uint              `json:"stop_timeout"`
	Log             logSpec           `json:"log_configuration"`
	Resources       resources         `json:"resource_limits,omitzero"`
}

type namespace struct {
	Mode      string `json:"nsmode"`
	Container string `json:"value,omitempty"`
}

type mountSpec struct {
	Type        string   `json:"type"`
	Source      string   `json:"source"`
	Destination string   `json:"destination"`
	Options     []string `json:"options"`
}

type namedVolume struct {
	Name, Dest string
	Options    []string
}

type logSpec struct {
	Driver string `json:"driver"`
}

type resources struct {
	Memory limit    `json:"memory,omitzero"`
	CPU    cpuQuota `json:"cpu,omitzero"`
	Pids   limit    `json:"pids,omitzero"`
}

type limit struct {
	Limit int64 `json:"limit"`
}

type cpuQuota struct {
	Quota  int64 `json:"quota"`
	Period int64 `json:"period"`
}

func specOf(c pod.Container, name, podName string, labels map[string]string) containerSpec {
	env := map[string]string{}
	maps.Copy(env, c.Env)
	maps.Copy(env, c.Secrets)
	spec := containerSpec{
		Name: name, Pod: podName, Labels: labels,
		Image: c.Image, Entrypoint: c.Command, Args: c.Args, Env: env, WorkDir: c.WorkDir,
		Mounts: mountsOf(c), ImageVolumes: "ignore",
		// keep-id alone gives way to an image that names a user.
		User:    fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid()),
		UserNS:  namespace{Mode: "keep-id"},
		NetNS:   namespace{Mode: "none"},
		PidNS:   namespace{Mode: "private"},
		IpcNS:   namespace{Mode: "private"},
		CapDrop: []string{"ALL"}, NoNewPrivileges: true,
		// Under labels, the user's own files would have to be relabelled, and
		// one container couldn't reach another's socket.
		SELinux: []string{"disable"},
		Systemd: "false",
		// The container's own layer is thrown away, so removal needn't wait for the disk.
		Volatile:  true,
		Log:       logSpec{Driver: "k8s-file"},
		Resources: resourcesOf(c.Limits),
	}
	if shell, home := c.Env["SHELL"], c.Env["HOME"]; shell != "" && home != "" {
		// Some programs read /etc/passwd, and not the environment.
		spec.PasswdEntry = "$USERNAME:*:$UID:$GID::" + home + ":" + shell
	}
	switch {
	case c.HostNetwork:
		spec.NetNS.Mode = "host"
	case c.Beside != "":
		// A network belongs to the user namespace that made it, so the two are joined together.
		spec.NetNS = namespace{"container", ContainerName(podName, c.Beside)}
		spec.UserNS = spec.NetNS
	default:
		// This holds for the container's own loopback, where the supervisor serves DNS and the web ports.
		spec.Sysctl = map[string]string{"net.ipv4.ip_unprivileged_port_start": "0"}
	}
	return spec
}

func mountsOf(c pod.Container) []mountSpec {
	var specs []mountSpec
	for _, mount := range c.Mounts {
		access := "rw"
		if mount.ReadOnly {
			access = "ro"
		}
		specs = append(specs, mountSpec{"bind", mount.Source, mount.Target, []string{"rbind", access}})
	}
	for _, target := range c.Tmpfs {
		specs = append(specs, mountSpec{
			"tmpfs", "tmpfs", target, []string{"rw", "exec", "nosuid", "nodev", "mode=1777"},
		})
	}
	return specs
}

func resourcesOf(l pod.Limits) resources {
	const period = 100_000 // microseconds
	r := resources{Memory: limit{l.Memory}, Pids: limit{l.Pids}}
	if l.CPUs > 0 {
		r.CPU = cpuQuota{Quota: int64(l.CPUs * period), Period: period}
	}
	return r
}
