package sources

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// candidates finds, below the source's path, each folder with a SKILL.md, each Markdown file
// below a folder named for a kind, and each file whose extension makes it a rule.
func (s *survey) candidates() []candidate {
	files := slices.DeleteFunc(slices.Clone(s.files), func(f treeFile) bool { return !inside(s.top, f.path) })
	skills := map[string]bool{}
	for _, file := range files {
		if dir, base := path.Split(file.path); base == compose.SkillFile {
			skills[dir] = true
		}
	}
	var found []candidate
	for _, file := range files {
		dir, inSkill := outermost(skills, file.path)
		switch last := len(found) - 1; {
		case inSkill && last >= 0 && found[last].at == dir:
			found[last].files = append(found[last].files, file)
		case inSkill:
			name := path.Base(cmp.Or(dir, s.source.project()))
			found = append(found, candidate{kind: compose.Skills, name: name, at: dir, files: []treeFile{file}})
		default:
			if c, isDocument := document(file); isDocument {
				found = append(found, c)
			}
		}
	}
	return found
}

// outermost returns the first of file's folders that is a skill. The top of the source is "".
func outermost(skills map[string]bool, file string) (string, bool) {
	for end := range len(file) {
		if (end == 0 || file[end-1] == '/') && skills[file[:end]] {
			return strings.TrimSuffix(file[:end], "/"), true
		}
	}
	return "", false
}

// document names a file in a subfolder after both: commands/git/commit.md is git-commit.
func document(file treeFile) (c candidate, isDocument bool) {
	base := path.Base(file.path)
	stem, isMarkdown := compose.RuleName(base)
	if !isMarkdown || strings.EqualFold(stem, "README") || textfile.Litter(base) {
		return c, false
	}
	root, kind, below := splitAtKind(file.path)
	if base != stem+".md" && kind != compose.Rules {
		kind, below = compose.Rules, base
	}
	name, _ := compose.RuleName(below)
	if kind == compose.Subagents {
		name = strings.TrimSuffix(name, ".agent")
	}
	c = candidate{kind: kind, name: strings.ReplaceAll(name, "/", "-"), at: file.path, files: []treeFile{file}}
	// What is kept in a harness's own folder was written for that harness.
	if own := adapters.CatalogueAdapter(); kind != compose.Rules && path.Base(root) == path.Base(own.Global.Dir) {
		c.origin = &compose.Origin{Harness: own.Name, Path: below}
	}
	return c, kind != ""
}

// splitAtKind cuts a path at the last of its folders that is named for a kind, if one is.
func splitAtKind(file string) (root string, kind compose.Kind, below string) {
	kinds := map[string]compose.Kind{
		"rules":     compose.Rules,
		"commands":  compose.Commands,
		"subagents": compose.Subagents,
		"agents":    compose.Subagents,
	}
	parts := strings.Split(file, "/")
	for i, folder := range slices.Backward(parts[:len(parts)-1]) {
		if kinds[folder] != "" {
			return path.Join(parts[:i]...), kinds[folder], path.Join(parts[i+1:]...)
		}
	}
	return "", "", ""
}
