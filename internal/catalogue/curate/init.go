package curate

import (
	"context"
	_ "embed" // for the template
	"path"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/feature/memory/notekey"
	"github.com/git-omh/git-omh/internal/file/tomledit"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/internal/workspace/stack"
)

//go:embed settings.toml
var settingsTemplate string

// A Written is a file that init is responsible for. One that wasn't changed was there already.
type Written struct {
	File    string `json:"file"`
	Changed bool   `json:"changed"`
}

// Init writes whatever the repository lacks of its settings, note keys and ignore rule.
// For the local layer it writes the settings alone.
func (e Editor) Init(ctx context.Context) ([]Written, error) {
	if err := e.Home.Prepare(); err != nil {
		return nil, err
	}
	if e.Layer == settings.Local {
		change, err := e.edit(ctx, nil, e.spellOutAll)
		return []Written{{change.File, change.Changed}}, err
	}
	file := e.file()
	file.Initial = settingsTemplate
	listed, err := tomledit.EditFile(ctx, file, e.spellOutAll)
	if err != nil {
		return nil, err
	}
	keys := RepoFile(e.Home, e.Repo, compose.NoteKeysFile)
	created, err := keys.Create(ctx, notekey.DefaultConfig)
	if err != nil {
		return nil, err
	}
	ignore := RepoFile(e.Home, e.Repo, path.Join(compose.RepoDir, ".gitignore"))
	ignored, err := addLine(ctx, ignore, path.Base(settings.LocalFile))
	return []Written{{file.Name(), listed}, {keys.Name(), created}, {ignore.Name(), ignored}}, err
}

// spellOutAll lists what is selected now. A [use] table that someone has written stays as it is.
func (e Editor) spellOutAll(doc *tomledit.Document) error {
	if doc.Has([]string{"use"}) && string(doc.Bytes()) != settingsTemplate {
		return nil
	}
	for _, kind := range compose.Kinds() {
		if err := setList(doc, kind, e.spellOut(e.list(doc, kind), kind)); err != nil {
			return err
		}
	}
	return nil
}

// InitHooks writes the stacks' hooks that the repository lacks, and selects them.
func (e Editor) InitHooks(ctx context.Context, stacks []stack.Stack) ([]Written, Change, error) {
	if err := e.Home.Prepare(); err != nil {
		return nil, Change{}, err
	}
	var written []Written
	var names []string
	for _, hook := range stack.Hooks(stacks) {
		text, err := catalogue.HookText(hook.Source)
		if err != nil {
			return nil, Change{}, err
		}
		file := RepoFile(e.Home, e.Repo, path.Join(compose.RepoDir, compose.Hooks.File(hook.Name)))
		created, err := file.Create(ctx, text)
		if err != nil {
			return nil, Change{}, err
		}
		written = append(written, Written{file.Name(), created})
		if created {
			names = append(names, hook.Name)
		}
	}
	if names == nil {
		return written, Change{}, nil
	}
	change, err := e.AdoptHooks(ctx, names)
	return written, change, err
}

// AdoptHooks selects hooks that have just been written into the repository. For the local layer, git ignores them.
func (e Editor) AdoptHooks(ctx context.Context, names []string) (Change, error) {
	if e.Layer == settings.Local {
		for _, name := range names {
			if err := e.exclude(ctx, path.Join(compose.RepoDir, compose.Hooks.File(name))); err != nil {
				return Change{}, err
			}
		}
	}
	return e.Extend(ctx, compose.Hooks, names)
}
