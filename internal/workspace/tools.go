package workspace

import (
	"github.com/git-omh/git-omh/internal/pod/tool"
	"github.com/git-omh/git-omh/internal/workspace/devcontainer"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/internal/workspace/stack"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

// Tools returns the tools that the settings and the repository ask for, each once. Where
// several name a version, the setting comes first, then version files, then manifests.
func (w *Workspace) Tools() []tool.Request {
	var all []tool.Request
	origin, _ := w.Settings.Lookup("tools")
	for _, word := range w.Settings.Tools {
		request, _ := tool.Parse(word) // checked when the settings were read
		request.From = origin.String()
		all = append(all, request)
	}
	for _, pin := range w.Pins {
		if !pin.Foreign() || w.Ledger.Holds(pinItem(pin)) {
			all = append(all, pin)
		}
	}
	if w.ReadsForge() {
		all = append(all, tool.Request{Name: "gh", From: "forge"})
	}
	return tool.Merge(all, w.Devcontainer.Tools, stack.Tools(w.Stacks))
}

func pinItem(pin tool.Request) trust.Item {
	return trust.NewItem(trust.Setting, pin.From+": "+pin.Name, pin.String())
}

// Dockerfile returns the build that makes the pod's base image, if the repository has one and the user trusts it.
func (w *Workspace) Dockerfile() *devcontainer.Build {
	if build := w.wantedBuild(); build != nil && w.Ledger.Holds(buildItem(build)) {
		return build
	}
	return nil
}

// wantedBuild is nil where this repository's own base_image overrides the Dockerfile.
func (w *Workspace) wantedBuild() *devcontainer.Build {
	if base, isSet := w.Settings.Lookup("base_image"); isSet && base.Layer != settings.Personal {
		return nil
	}
	return w.Devcontainer.Build
}

func buildItem(build *devcontainer.Build) trust.Item {
	return trust.NewItem(trust.Setting, build.File, build.Shown())
}
