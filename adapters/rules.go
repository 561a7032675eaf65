package adapters

import (
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
)

func (r *renderer) rules() error {
	defer r.noteRepoFiles()
	binding := r.adapter.Rules
	if binding == nil {
		for _, rule := range r.profile.Rules {
			r.dropUnbound(compose.Rules, rule.Name)
		}
		return nil
	}
	rules := r.withoutNative(slices.Clone(r.profile.Rules), r.nativeRules(binding))
	rules, err := r.pathRules(append(rules, r.repoSkills()...))
	if err != nil {
		return err
	}
	if binding.Binding == "dir" {
		return r.rulesAsFiles(r.folder(binding.Path), rules)
	}
	file, text := r.place(binding.Path), compose.Concat(rules)
	r.file(file, text)
	for _, name := range binding.Also {
		r.file(path.Join(path.Dir(file), name), text)
	}
	for _, rule := range rules {
		r.staged(compose.Rules, rule.Name, file)
	}
	return nil
}

func (r *renderer) rulesAsFiles(dir string, rules []compose.Rule) error {
	width := max(2, len(strconv.Itoa(len(rules))))
	for i, rule := range rules {
		fields := object{}
		if field := r.adapter.Rules.PathsField; field != "" && rule.Paths != nil {
			fields[field] = rule.Paths
		}
		text, err := withFrontMatter(fields, rule.Marked())
		if err != nil {
			return err
		}
		binding := r.adapter.Rules
		if binding.Front.Always != "" {
			text = binding.Front.around(rule)
		}
		if binding.FileLimit > 0 && len(text) > binding.FileLimit {
			r.noteCut(rule.Name, binding.FileLimit, len(text))
		}
		name, _ := compose.RuleName(path.Base(rule.Name))
		file := path.Join(dir, fmt.Sprintf("%0*d-%.200s%s", width, i+1, name, binding.FileExtension()))
		r.file(file, text)
		r.staged(compose.Rules, rule.Name, file)
	}
	return nil
}

// nativeRules returns the file through which the harness reads the project's
// rules by itself, in which case staging them would say them twice.
func (r *renderer) nativeRules(binding *RulesBinding) string {
	project := r.profile.Project
	var file, text string
	for _, candidate := range binding.Reads {
		if content, err := r.target.Worktree.Read(candidate); err == nil {
			file, text = candidate, content
			break
		}
	}
	if project.Ignored != "" {
		verb := "doesn't read it either"
		if (file == project.Ignored || binding.ReadsAll) && project.Branch == "" {
			verb = "still reads it by itself"
		}
		r.Notices = append(r.Notices, notice.New("two-rule-files", "%s differs from %s and is not composed; %s %s",
			project.Ignored, project.File, r.adapter.Title, verb).
			Hinting("move its text into %s, and leave it the one line @%s", project.File, project.File))
	}
	if file != "" && binding.ReadLimit > 0 && len(text) > binding.ReadLimit {
		r.noteCut(file, binding.ReadLimit, len(text))
	}
	imported := binding.Imports && project.Branch == "" && project.ImportedBy(text)
	if file == "" || project.File == "" || !project.SameAs(text) && !imported {
		return ""
	}
	if binding.ReadsAll && binding.Imports {
		r.noteSecondReading(binding, file)
	}
	return file
}

// noteSecondReading names the files through which the harness gets the project's rules again. Nothing turns that off.
func (r *renderer) noteSecondReading(binding *RulesBinding, first string) {
	for _, other := range binding.Reads {
		text, err := r.target.Worktree.Read(other)
		if err == nil && other != first && r.profile.Project.ImportedBy(text) {
			r.Notices = append(r.Notices, notice.New("rules-twice", "%s reads %s twice, since %s imports it",
				r.adapter.Title, first, other).
				Hinting("make %s a link to %s", other, first))
		}
	}
}

func (r *renderer) noteCut(name string, limit, size int) {
	r.Notices = append(r.Notices, notice.New("rules-cut", "%s reads only the first %d of the %d bytes of %s",
		r.adapter.Title, limit, size, name).
		Hinting("shorten it, or move parts of it into skills"))
}
