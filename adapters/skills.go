package adapters

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A skill is one on its way to a harness.
type skill struct {
	compose.Skill
	text, front, body string
	fields            object
}

// skills stages each folder whole. A file in it is replaced only if the harness would otherwise
// skip the skill, or offer the model one that is for the user alone.
func (r *renderer) skills() error {
	binding := r.adapter.Skills
	if binding == nil {
		for _, s := range r.profile.Skills {
			r.dropUnbound(compose.Skills, s.Name)
		}
		return nil
	}
	names, err := regexp.Compile("^(?:" + cmp.Or(binding.Names, ".*") + ")$")
	if err != nil {
		return r.adapterFault("skills.names", err)
	}
	// The catalogue's own harness needs nothing of a skill's text changed, so that isn't even read.
	takesAsWritten := reflect.DeepEqual(binding, CatalogueAdapter().Skills)
	var asCommands []string
	for _, selected := range r.profile.Skills {
		s := skill{Skill: selected}
		isManual := func(m Manual) bool { return m.isOn(s.Dir, s.fields) }
		manual := slices.ContainsFunc(manualMarks(), isManual)
		if manual || s.Plugin != "" || !takesAsWritten {
			s = readSkill(selected)
			manual = manual || slices.ContainsFunc(manualMarks(), func(m Manual) bool { return m.File == "" && isManual(m) })
		}
		if manual && binding.Manual == (Manual{}) {
			if r.skillAsCommand(s) {
				asCommands = append(asCommands, s.Name)
			}
			continue
		}
		if err := r.stageSkill(s, manual, names); err != nil {
			r.drop(compose.Skills, s.Name, "%v", err)
		}
	}
	if asCommands != nil {
		r.Notices = append(r.Notices, notice.New("manual-skill",
			"%s has no %s for skills, so it gets these as commands: %s",
			r.adapter.Title, compose.ManualField, notice.Some(asCommands, 8)))
	}
	return nil
}

// readSkill leaves a file that can't be read to the harness, as the rest of the folder is.
func readSkill(selected compose.Skill) skill {
	s := skill{Skill: selected}
	s.text, _ = textfile.Read(filepath.Join(s.Dir, compose.SkillFile), s.Name)
	s.front, s.body = textfile.SplitFrontMatter(s.text)
	s.fields, _ = textfile.FrontMatterFields(s.front, s.Name)
	return s
}

func (r *renderer) stageSkill(s skill, manual bool, names *regexp.Regexp) error {
	binding := r.adapter.Skills
	name := adaptName(s.Name, names)
	dir := path.Join(r.folder(binding.Path), name)
	if !names.MatchString(name) || slices.ContainsFunc(r.Folders, func(f Folder) bool { return f.Path == dir }) {
		return fmt.Errorf("a name must match %s, and differ from the others", binding.Names)
	}
	changed := binding.Strict && s.text != "" && s.complete(name, names)
	if manual && !binding.Manual.isOn(s.Dir, s.fields) {
		if mark := binding.Manual; mark.File != "" {
			r.file(path.Join(dir, mark.File), mark.mark(mark.read(s.Dir)))
		} else if s.fields != nil {
			s.fields[mark.Field], changed = true, true
		}
	}
	text := s.text
	if changed {
		var err error
		if text, err = withFrontMatter(s.fields, s.body); err != nil {
			return fmt.Errorf("its front matter can't be written for this harness: %w", err)
		}
	}
	text = r.resolveSkill(s, text, dir)
	if text != s.text {
		r.file(path.Join(dir, compose.SkillFile), text)
	}
	r.Folders = append(r.Folders, Folder{dir, s.Dir})
	r.staged(compose.Skills, s.Name, dir)
	r.noteRenamed(compose.Skills, s.Name, name)
	r.lose(compose.Skills, s.Name, s.lacking(binding))
	return nil
}

// complete gives the skill the valid YAML, name and description that a strict harness needs.
// It reports whether that changed anything.
func (s *skill) complete(folder string, names *regexp.Regexp) (changed bool) {
	changed = textfile.DecodeFrontMatter(s.front, "", new(object)) != nil
	if s.fields == nil {
		s.fields = object{}
	}
	if name, _ := s.fields["name"].(string); name == "" || !names.MatchString(name) || s.Renamed {
		s.fields["name"], changed = folder, true
	}
	if description, _ := s.fields["description"].(string); description == "" {
		s.fields["description"], changed = s.summary(), true
	}
	return changed
}

// summary is the description, or else the first line, which is what a lenient harness shows the model.
func (s skill) summary() string {
	if description := s.fields["description"]; description != nil && description != "" {
		return fmt.Sprint(description)
	}
	line, _, _ := strings.Cut(strings.TrimLeft(s.body, "# \n"), "\n")
	return fmt.Sprintf("%.200s", cmp.Or(line, s.Name))
}

// lacking lists the skill's fields that change what it does, and that the harness doesn't know.
func (s skill) lacking(binding *SkillsBinding) []string {
	return slices.DeleteFunc(slices.Clone(CatalogueAdapter().Skills.Fields), func(field string) bool {
		return s.fields[field] == nil || slices.Contains(binding.Fields, field)
	})
}

// resolveSkill fills in the folders of the skill and of its plugin, for a harness that doesn't.
func (r *renderer) resolveSkill(s skill, text, dir string) string {
	if variable := CatalogueAdapter().Skills.Variable; r.adapter.Skills.Variable != variable {
		text = strings.ReplaceAll(text, variable, dir)
	}
	if s.Plugin != "" {
		text = compose.Filler(r.pluginVariables(s.Plugin))(text)
	}
	return text
}

// skillAsCommand keeps a skill from the model on a harness that can't be told to. Its files are
// staged where the harness doesn't look, and its text becomes a command.
func (r *renderer) skillAsCommand(s skill) bool {
	taken := slices.ContainsFunc(r.profile.Commands, func(d compose.Document) bool { return d.Name == s.Name })
	dir := path.Join(r.target.Profile, string(compose.Skills), s.Name)
	body := strings.TrimRight(s.body, "\n") + "\n\nThis skill's files are in " + dir + ".\n"
	text, err := withFrontMatter(object{"description": s.summary(), "arguments": s.fields["arguments"]}, body)
	if taken || err != nil || r.adapter.Commands == nil {
		r.drop(compose.Skills, s.Name, "only the user may start it, and it can't be made a command of that name")
		return false
	}
	r.Folders = append(r.Folders, Folder{dir, s.Dir})
	r.staged(compose.Skills, s.Name, dir)
	r.lose(compose.Skills, s.Name, s.lacking(r.adapter.Skills))
	r.profile.Commands = append(r.profile.Commands, compose.Document{
		Name:   s.Name,
		File:   "the skill " + s.Name,
		Text:   r.resolveSkill(s, text, dir),
		Origin: compose.Origin{Harness: catalogueHarness},
	})
	return true
}
