package cli

import (
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/catalogue/curate"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/stack"
)

type initCmd struct {
	Hooks bool `help:"Write only the hooks that this repository's stacks lack."`
	Local bool `help:"Write your own untracked settings, keep the hooks out of git, and leave nothing to commit."`
}

type initReport struct {
	Stacks   []stack.Stack        `json:"stacks"`
	Files    []curate.Written     `json:"files"`
	Proposed []workspace.Proposal `json:"proposed,omitempty"`
	Local    bool                 `json:"local,omitempty"`
}

func (c *initCmd) Run(env *Env) error {
	// A fault could hide entries, and the lists would be written without them.
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	editor := w.Editor(committedUnless(c.Local))
	r := initReport{Stacks: append([]stack.Stack{}, w.Stacks...), Files: []curate.Written{}, Local: c.Local}
	if !c.Hooks {
		if r.Files, err = editor.Init(env.Ctx); err != nil {
			return err
		}
		var notices []notice.Notice
		if r.Proposed, notices, err = w.Propose(env.Ctx, editor.Layer); err != nil {
			return err
		}
		r.Files[0].Changed = r.Files[0].Changed || len(r.Proposed) > 0
		env.NotifyAll(notices)
	}
	hooks, selection, err := editor.InitHooks(env.Ctx, w.Stacks)
	if err != nil {
		return err
	}
	if selection.Changed {
		r.Files = slices.DeleteFunc(r.Files, func(f curate.Written) bool { return f.File == selection.File })
		r.Files = slices.Insert(r.Files, 0, curate.Written{File: selection.File, Changed: true})
	}
	r.Files = append(r.Files, hooks...)
	shown, err := w.RecordOwnHooks(env.Ctx, r.written(hooks))
	if err != nil {
		return err
	}
	env.NotifyAll(append(selection.Notices, shown...))
	return env.Report(r)
}

// written names the hooks and the commands whose text init has made.
func (r initReport) written(hooks []curate.Written) []string {
	var names []string
	for _, hook := range hooks {
		if hook.Changed {
			names = append(names, strings.TrimSuffix(path.Base(hook.File), path.Ext(hook.File)))
		}
	}
	for _, proposal := range r.Proposed {
		names = append(names, proposal.Key)
	}
	return names
}

func (r initReport) print(p *printer) {
	var rows [][]string
	for _, file := range r.Files {
		rows = append(rows, []string{either(file.Changed, "wrote", "kept"), file.File})
	}
	for _, proposal := range r.Proposed {
		rows = append(rows, []string{"set", proposal.Key + " = " + proposal.Value})
	}
	p.table(nil, rows)
	switch {
	case rows == nil:
		p.line("found no Go, Rust, Node, Python, Java, Ruby or Make project with tests to run")
	case r.Local:
		p.line("git ignores all of it; git omh repo shows what is on")
	case slices.ContainsFunc(r.Files, func(f curate.Written) bool { return f.Changed }):
		p.line("commit .omh to share it; git omh repo shows what is on")
	}
}
