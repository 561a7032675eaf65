package podman

import (
	"context"
	"errors"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

func tooOld(version string) error {
	return notice.Errorf("Podman is too old: it is %s, and omh needs %s or newer", version, oldestVersion).
		Hinting("upgrade Podman; Debian 12 and Ubuntu 24.04 have one that is new enough")
}

// lost explains a call that got no answer, or only a part of one.
func lost(ctx context.Context, doing string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if explained, ok := errors.AsType[*notice.Error](err); ok {
		return explained
	}
	return notice.Errorf("Podman stopped answering when asked to %s: %w", doing, err).
		Hinting("run the command again; if it happens again, see what podman info says")
}

// refused explains a failure that Podman reported.
func refused(doing string, err error) error {
	cause, hint := diagnose(err.Error())
	if cause == "" {
		return notice.Errorf("Podman can't %s: %w", doing, err).Hinting("%s", hint)
	}
	return notice.Errorf("Podman can't %s, because %s: %w", doing, cause, err).Hinting("%s", hint)
}

// diagnose knows the usual faults of a machine's set-up by the words of Podman
// and its runtime. For any other message, cause is empty.
func diagnose(message string) (cause, hint string) {
	says := func(phrases ...string) bool {
		for _, phrase := range phrases {
			if strings.Contains(strings.ToLower(message), phrase) {
				return true
			}
		}
		return false
	}
	switch {
	case says("hybrid mode"):
		return "its runtime crun doesn't work on this machine's hybrid cgroups",
			`install runc, and put runtime = "runc" under [engine] in ~/.config/containers/containers.conf`
	case says(`"newuidmap": executable file not found`, "command required for rootless mode"):
		return "newuidmap is not installed", "on Debian or Ubuntu: sudo apt install uidmap"
	case says("subuid", "subgid", "insufficient uids", "not enough unused ids", "additional uids or gids", "gid_map",
		"uid_map", "cannot be mapped to a host id"):
		return "your user has no subordinate ids",
			`sudo usermod --add-subuids 100000-165535 --add-subgids 100000-165535 "$USER" && podman system migrate`
	case says("user namespaces are not enabled", "cannot clone"):
		return "this machine doesn't let your user make user namespaces",
			"sudo sysctl user.max_user_namespaces=15000; inside a container, run omh on its host instead"
	case says("invalid internal status"):
		return "its processes were killed, and it still counts their containers as running",
			"podman system migrate resets it, and sessions keep their files"
	case says("no space left on device", "disk quota exceeded"):
		return "the disk is full", "free some space; podman system df shows what Podman holds"
	case says("pinging container registry", "initializing source", "short-name"):
		return "the base image can't be pulled",
			"check the network and podman login, or set base_image to an image that podman images lists"
	}
	return "", "check that Podman works by itself: podman info"
}
