package adapters

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// A Target is where a plan will be used, as the harness will see it.
type Target struct {
	Home, Project string
	// Harness is the unpacked package, and Profile a folder for files that have no home of the harness's choosing.
	Harness, Profile string
	// Route returns the address at which a provider is reached.
	Route func(provider string) string
	// Worktree is the project as it stands, to tell what the harness will read by itself.
	Worktree compose.RepoFiles
	// Settings are the user's for this harness.
	Settings settings.Harness
	// Files are the caller's own, to be staged with the harness's.
	Files []File
	// Ejected says that there is no session, so the user's settings are files like any other.
	Ejected bool
	// Args go to the harness, after the adapter's and the settings'.
	Args []string
}

// Render makes the plan that gives profile to the harness.
func (a *Adapter) Render(profile *compose.Profile, target Target) (*Plan, error) {
	// Some entries reach a harness as another kind, so the renderer adds to a copy.
	r := &renderer{adapter: a, profile: profile.Clone(), target: target, documents: documents{},
		Plan: &Plan{
			Harness: a.Name,
			Version: a.VersionFor(target.Settings),
			Staged:  []Staged{},
			Dropped: []Dropped{},
			Env:     map[string]string{},
		}}
	r.prepareExpansion()
	pluginArgs := r.plugins()
	err := errors.Join(r.fixedFiles(), r.rules(), r.skills(), r.commands(), r.subagents(), r.hooks(), r.servers(),
		r.settings())
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(r.documents)) {
		content, err := encode(name, r.documents[name])
		if err != nil {
			return nil, err
		}
		r.file(name, content)
	}
	r.launch()
	r.Argv = append(r.Argv, pluginArgs...)
	r.outermost()
	r.Files = append(r.Files, target.Files...)
	r.Argv = append(r.Argv, target.Args...)
	r.noteDropped()
	return r.Plan, nil
}

type renderer struct {
	*Plan
	adapter   *Adapter
	profile   *compose.Profile
	target    Target
	documents documents
	// parts leads from an entry to the plugin that it is a part of.
	parts map[part]string
	// qualified are the parts whose own names were taken.
	qualified []string
	// expand fills in the placeholders that any of an adapter's strings may hold.
	expand func(string) string
}

func (r *renderer) prepareExpansion() {
	t := r.target
	pairs := []string{
		"{{home}}", t.Home,
		"{{project}}", t.Project,
		"{{harness}}", t.Harness,
		"{{profile}}", t.Profile,
		"{{cpu}}", r.adapter.cpu(),
	}
	for _, provider := range r.adapter.Providers {
		pairs = append(pairs, "{{route."+provider.Name+"}}", t.Route(provider.Name))
	}
	r.expand = strings.NewReplacer(pairs...).Replace
}

// place resolves one of the adapter's paths.
func (r *renderer) place(adapterPath string) string {
	if rest, inHome := strings.CutPrefix(adapterPath, "~/"); inHome {
		return path.Join(r.target.Home, rest)
	}
	return r.expand(adapterPath)
}

// folder resolves a folder of the adapter's, and makes it read-only even if nothing goes in it.
func (r *renderer) folder(adapterPath string) string {
	dir := r.place(adapterPath)
	r.ReadOnly = append(r.ReadOnly, dir)
	return dir
}

func (r *renderer) file(path, content string) {
	r.Files = append(r.Files, File{Path: path, Content: content})
	r.ReadOnly = append(r.ReadOnly, path)
}

func (r *renderer) staged(kind compose.Kind, name, path string) {
	r.Staged = append(r.Staged, Staged{Kind: kind, Name: name, Path: path})
}

func (r *renderer) isStaged(kind compose.Kind, name string) bool {
	return slices.ContainsFunc(r.Staged, func(s Staged) bool { return s.Kind == kind && s.Name == name })
}

func (r *renderer) fixedFiles() error {
	files := slices.Clone(r.adapter.Files)
	for _, provider := range r.adapter.Providers {
		files = append(files, provider.Files...)
	}
	for _, fixed := range files {
		file, content := r.place(fixed.Path), r.expand(fixed.Content)
		switch {
		case fixed.Seed:
			r.Seeds = append(r.Seeds, File{Path: file, Content: content})
		case isDocument(file):
			if err := r.documents.add(file, content); err != nil {
				return r.adapterFault("the content of "+fixed.Path, err)
			}
		default:
			r.file(file, content)
		}
	}
	return nil
}

func (r *renderer) adapterFault(what string, err error) error {
	return notice.Errorf("%s: %w", what, err).At(cmp.Or(r.adapter.File, "the adapter "+r.adapter.Name), 0).
		Hinting("correct the adapter")
}

func (r *renderer) launch() {
	for _, word := range r.adapter.Launch.Command {
		r.Argv = append(r.Argv, r.expand(word))
	}
	r.Argv = append(r.Argv, r.target.Settings.Args...)
	maps.Copy(r.Env, r.adapter.Launch.Env)
	for _, provider := range r.adapter.Providers {
		maps.Copy(r.Env, provider.Env)
	}
	for name, value := range r.Env {
		r.Env[name] = r.expand(value)
	}
	maps.Copy(r.Env, r.target.Settings.Env)
}

// outermost leaves in ReadOnly only the paths that are inside no other.
func (r *renderer) outermost() {
	r.ReadOnly = append(r.ReadOnly, r.target.Profile)
	for _, dir := range r.adapter.ReadOnly {
		r.folder(dir)
	}
	all := map[string]bool{}
	for _, p := range r.ReadOnly {
		all[p] = true
	}
	r.ReadOnly = slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(p string) bool {
		for dir := path.Dir(p); dir != path.Dir(dir); dir = path.Dir(dir) {
			if all[dir] {
				return true
			}
		}
		return false
	})
}
