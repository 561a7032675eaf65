package sources

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A candidate is an entry as the source's tree lists it.
type candidate struct {
	kind compose.Kind
	// at is the entry's file, or a skill's folder.
	name, at string
	files    []treeFile
}

// items returns the entries that a snapshot holds for source, and says what it passes over.
func (s *snapshot) items(ctx context.Context, source Source) ([]catalogue.Item, []notice.Notice, error) {
	files, err := s.files(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("list the files of the source %s: %w", source.Name, err)
	}
	found, notices := choose(source, files)
	var wanted []treeFile
	var size int64
	for _, c := range found {
		for _, file := range c.files {
			wanted, size = append(wanted, file), size+file.size
		}
	}
	if size > catalogue.MaxBytes || len(wanted) > textfile.MaxEntries {
		return nil, nil, notice.Errorf("the source %s is past the limit of 128 MiB or 10,000 files", source.Name).
			Hinting("take a part of it: git omh add URL PATH")
	}
	contents, err := s.contents(ctx, wanted)
	items := make([]catalogue.Item, len(found))
	for i, c := range found {
		items[i] = catalogue.Item{Kind: c.kind, Name: c.name, Files: map[string]catalogue.Content{}}
		for _, file := range c.files {
			inside := strings.TrimPrefix(strings.TrimPrefix(file.path+"/", c.at+"/"), "/")
			items[i].Files[strings.TrimSuffix(inside, "/")] = catalogue.Content{
				Bytes:      contents[file.id],
				Executable: file.mode == "100755" && c.kind == compose.Skills,
			}
		}
	}
	return items, notices, err
}

// choose keeps the valid candidates. Of two with one name, the one nearer the top wins.
func choose(source Source, files []treeFile) (chosen []candidate, notices []notice.Notice) {
	all := candidates(source, files)
	slices.SortStableFunc(all, func(a, b candidate) int { return strings.Count(a.at, "/") - strings.Count(b.at, "/") })
	taken := map[string]string{}
	for _, c := range all {
		key, fault := string(c.kind)+"/"+strings.ToLower(c.name), c.fault()
		if earlier, isTaken := taken[key]; isTaken {
			fault = earlier + " has the same name"
		}
		if fault != "" {
			notices = append(notices, notice.New("not-taken", "%s of the source %s is not taken: %s",
				c.at, source.Name, fault))
			continue
		}
		chosen, taken[key] = append(chosen, c), c.at
	}
	for _, file := range files {
		if path.Join(source.Path, compose.ServersFile) == file.path ||
			path.Join(source.Path, string(compose.Hooks)) == path.Dir(file.path) {
			notices = append(
				notices,
				notice.New("not-taken", "the hooks and servers of the source %s are not taken, since they run programs",
					source.Name).
					Hinting("read them, then copy a hook into .omh/hooks, or add a server with git omh config mcp add"),
			)
			break
		}
	}
	slices.SortFunc(chosen, func(a, b candidate) int {
		return cmp.Or(slices.Index(sharedKinds(), a.kind)-slices.Index(sharedKinds(), b.kind),
			strings.Compare(a.name, b.name))
	})
	return chosen, notices
}

// candidates finds, below the source's path, each folder with a SKILL.md and each Markdown file in a
// folder named for a kind.
func candidates(source Source, files []treeFile) []candidate {
	top := strings.TrimSuffix(path.Clean(source.Path), "/SKILL.md")
	files = slices.DeleteFunc(slices.Clone(files), func(f treeFile) bool {
		return top != "." && !strings.HasPrefix(f.path+"/", top+"/")
	})
	skills := map[string]bool{}
	for _, file := range files {
		if dir, base := path.Split(file.path); base == "SKILL.md" {
			skills[dir] = true
		}
	}
	kinds := map[string]compose.Kind{
		"rules":     compose.Rules,
		"commands":  compose.Commands,
		"subagents": compose.Subagents,
		"agents":    compose.Subagents,
	}
	var found []candidate
	for _, file := range files {
		name, isMarkdown := strings.CutSuffix(path.Base(file.path), ".md")
		kind := kinds[path.Base(path.Dir(file.path))]
		dir, inSkill := outermost(skills, file.path)
		switch {
		case inSkill && len(found) > 0 && found[len(found)-1].at == dir:
			found[len(found)-1].files = append(found[len(found)-1].files, file)
		case inSkill:
			found = append(found, candidate{
				compose.Skills,
				path.Base(cmp.Or(dir, source.project())),
				dir,
				[]treeFile{file},
			})
		case isMarkdown && kind != "" && !strings.EqualFold(name, "README") && !textfile.Litter(name):
			found = append(found, candidate{kind, name, file.path, []treeFile{file}})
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

// fault says why the candidate can't go into a catalogue, or nothing.
func (c candidate) fault() string {
	if err := compose.CheckOwnName(c.kind, c.name); err != nil {
		return err.Error()
	}
	for _, file := range c.files {
		switch {
		case !strings.HasPrefix(file.mode, "100"):
			return file.path + " is a link or a submodule, and could lead anywhere"
		case !fs.ValidPath(file.path) || slices.Contains(strings.Split(strings.ToLower(file.path), "/"), ".git"):
			return file.path + " is not a safe path"
		case c.kind != compose.Skills && file.size > textfile.MaxSize:
			return "it is larger than the limit of 1 MiB"
		}
	}
	return ""
}
