package eject

import (
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/notice"
)

// leaveOutOfEditor names one of omh's own entries, unless git omh mcp serves it: that has
// omh's servers and the handoff, and fires its hooks on commands.
func (e *Ejection) leaveOutOfEditor(profile *compose.Profile, entry compose.Entry) {
	firesOnCommands := slices.ContainsFunc(profile.Hooks, func(h hooks.Hook) bool {
		return h.Name == entry.Name && slices.Contains(h.Tools, hooks.Shell)
	})
	own, _ := base.FindEntry(entry.Name)
	if entry.Kind != compose.MCP && !firesOnCommands && own.Feature != "handoff" {
		e.leaveOut(entry.Kind, entry.Name, "it is omh's own, and is for an agent in a pod")
	}
}

// addOmh gives an editor omh's server, and the rule without which its agent wouldn't use that.
func (e *Ejection) addOmh(own *compose.Profile, editor *adapters.Editor) {
	own.Rules = append(own.Rules, compose.EditorRule())
	isTaken := func(s compose.Server) bool { return s.Name == base.EditorServer }
	if slices.ContainsFunc(own.Servers, isTaken) {
		e.leaveOut(compose.MCP, base.EditorServer, "omh's own server has that name in an editor")
	}
	own.Servers = append(slices.DeleteFunc(own.Servers, isTaken),
		compose.Server{Name: base.EditorServer, Own: true, Command: editor.Server[0], Args: editor.Server[1:]})
	e.Tier = adapters.EditorTier
}

func editorNotices(adapter *adapters.Adapter) []notice.Notice {
	notices := []notice.Notice{
		notice.New("unproved", "%s is unproved: omh's tests have never run it", adapter.Title).
			Hinting("ask its agent to run hostname, and see that it uses the server %s", base.EditorServer),
	}
	if adapter.Editor.Note != "" {
		notices = append(notices, notice.New("editor-note", "%s", adapter.Editor.Note))
	}
	return notices
}

// Context returns what an editor's model gets from an ejection: its entries, and the tools that omh's server passes on.
func (e *Ejection) Context(whole *compose.Profile) *compose.Profile {
	given := e.profile.Clone()
	for _, server := range whole.Servers {
		if server.Own {
			given.Servers = append(given.Servers, server)
		}
	}
	return given
}

// Personal is what an editor gets in its own folder, for every project.
type Personal struct {
	// Commands leads from a file's name in the folder of commands to its text.
	Commands map[string]string
	// Servers is a whole file of them.
	Servers string
	LeftOut []adapters.Dropped
}

// PlanPersonal spells the commands and the servers of a personal profile for an editor.
func PlanPersonal(profile *compose.Profile, adapter *adapters.Adapter) (Personal, error) {
	// The folder is never written to, and only keeps the files apart.
	const dir = "/personal"
	part := compose.Profile{Commands: profile.Commands, Servers: profile.Servers}
	e, err := Plan(&part, adapter, compose.OnDisk(dir+"-has-no-checkout"), dir)
	if err != nil {
		return Personal{}, err
	}
	personal := Personal{Commands: map[string]string{}, LeftOut: e.LeftOut}
	for _, entry := range e.Entries {
		at := slices.IndexFunc(e.plan.Files, func(f adapters.File) bool { return f.Path == entry.Path })
		switch entry.Kind {
		case compose.Commands:
			personal.Commands[filepath.Base(entry.Path)] = e.plan.Files[at].Content
		case compose.MCP:
			personal.Servers = e.plan.Files[at].Content
		}
	}
	return personal, nil
}
