package launch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/tool"
)

// shortfalls says what the settings and the repository ask for, and the pod lacks.
func (l *Launcher) shortfalls(m machine, preview *Preview) []notice.Notice {
	notices := slices.Concat(l.wanted().notices, m.notices, m.registries.Notices)
	for i, receipt := range m.receipts {
		request := m.requests[i]
		asker := cmp.Or(request.From, "omh")
		switch {
		case receipt.Failure != "":
			hint := "check the network, and https_proxy if you need one; the next launch tries again"
			if receipt.Absent {
				hint = "use the name that conda-forge has for it"
			}
			notices = append(notices, notice.New("tool-missing", "%s asks for %s, which can't be installed", asker, request).
				Showing(notice.Escape(receipt.Failure)).Hinting("%s", hint))
		case receipt.Nearest:
			notices = append(notices, nearestNotice(request, receipt.Release))
		}
	}
	for i, manager := range m.managers {
		request, release := l.wanted().managers[i], manager.Package.Version
		if _, nearest := (tool.Definition{}).Choose([]string{release}, request.Version); nearest {
			notices = append(notices, nearestNotice(request, release))
		}
	}
	img := m.images.Repo
	if packages := l.imageSpec().Packages; len(packages) > 0 && !img.Has("apt-get") {
		notices = append(notices, notice.New("packages-skipped", "the base image has no apt, so these are not added: %s",
			notice.Some(packages, 10)).Hinting("put what the project needs of them into that image"))
	}
	lacks := func(what, program string) {
		// In a dry run, a tool may not be installed yet.
		coming := slices.ContainsFunc(m.receipts, func(r tool.Receipt) bool { return r.Name == "" })
		if !img.Has(program) && !m.toolbox.has(program) && !coming {
			notices = append(notices, notice.New("program-missing", "the %s runs %s, which the pod lacks", what, program).
				Hinting("%s", programHint(program, l.Settings.Tools)))
		}
	}
	for _, hook := range preview.Profile.Hooks {
		if hook.Own {
			continue
		}
		for _, program := range hook.Programs() {
			lacks("hook "+hook.Name, program)
		}
	}
	for _, plugin := range preview.Profile.Plugins {
		for _, program := range plugin.Needs() {
			lacks("plugin "+plugin.Name, program)
		}
	}
	for _, server := range preview.Profile.Servers {
		if server.Command != "" && !strings.ContainsAny(server.Command, "/$") {
			lacks("server "+server.Name, server.Command)
		}
	}
	return notices
}

func nearestNotice(request tool.Request, release string) notice.Notice {
	return notice.New("toolchain", "%s asks for %s %s, and the pod has the nearest, %s",
		cmp.Or(request.From, "the repository"), request.Name, request.Version, release).
		Hinting("to choose another, add %s@VERSION to the setting tools", request.Name)
}

// programHint says how to get a program into the pod. A list replaces the one in force, so it repeats those tools.
func programHint(program string, inForce []string) string {
	set := notice.Command(slices.Concat([]string{"git", "omh", "repo", "set", "tools"}, inForce)...)
	if name := tool.Providing(program); name != "" {
		return set + " " + name
	}
	return set + " NAME for a conda-forge package, or the setting packages for Debian's"
}
