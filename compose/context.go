package compose

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/markdown"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// MaxIncludeDepth is how many @ includes may lead to a file.
const MaxIncludeDepth = 5

// A RepoSkill is a skill of the repository, or a rule of it that is loaded on request. It stays where it is.
type RepoSkill struct {
	Name, File, Place string
	// Description is empty for one that only the user may start.
	Description string
}

// A RepoFile is something that a repository has for some harnesses, and that omh can't give to others.
type RepoFile struct {
	Path string
	// Untracked says that only the checkout has it, so that even its own harness misses it.
	Untracked bool
}

// A gatherer collects what a repository gives agents beside its main file of rules.
type gatherer struct {
	*Profile
	ProjectSource
	rules []Rule
	// byText finds a rule by its text and paths, since repositories link and copy one file for each harness.
	byText map[string]int
}

// projectContext returns the project's rules: main, if there is one, and all the others.
func (p *Profile) projectContext(source ProjectSource, main *Rule) []Rule {
	g := &gatherer{Profile: p, ProjectSource: source, byText: map[string]int{}}
	if main != nil {
		main.Places = []Place{{Path: ProjectPlace}}
		g.add(*main, p.Project.File, g.Worktree, nil)
	}
	known := knownPlaces()
	for _, place := range known.Rules {
		g.gatherRules(place)
	}
	g.gatherNested(known.Nested)
	for _, place := range known.Skills {
		g.gatherSkills(place)
	}
	for _, place := range slices.Concat(known.Skills, known.Others) {
		switch {
		case g.untracked(place):
			g.RepoFiles = append(g.RepoFiles, RepoFile{Path: place, Untracked: true})
		case g.Worktree.has(place) && slices.Contains(known.Others, place) && !g.repeatsProject(place):
			g.RepoFiles = append(g.RepoFiles, RepoFile{Path: place})
		}
	}
	return g.rules
}

// untracked reports whether the checkout has something that a session doesn't get.
func (g *gatherer) untracked(name string) bool {
	if !g.Checkout.has(name) || slices.ContainsFunc(g.Tracked, func(file string) bool { return under(file, name) }) {
		return false
	}
	if g.Worktree != g.Checkout {
		return !g.Worktree.has(name)
	}
	return !slices.ContainsFunc(g.Carried, func(carried string) bool { return under(name, carried) })
}

func (g *gatherer) repeatsProject(file string) bool {
	text, err := g.Worktree.Read(file)
	return err == nil && (g.Project.SameAs(text) || g.Project.ImportedBy(text))
}

func (g *gatherer) gatherRules(place string) {
	files := slices.Concat(g.Worktree.ruleFiles(place), g.Checkout.ruleFiles(place))
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		rule, from := Rule{Places: []Place{{Path: place}}}, g.Worktree
		if g.untracked(file) {
			rule, from = Rule{Untracked: true}, g.Checkout
		}
		text, found := g.read(from, file)
		if !found {
			continue
		}
		applies := WhenApplies(file, text)
		if applies.OnRequest {
			name, _ := RuleName(path.Base(file))
			if rule.Untracked {
				g.RepoFiles = append(g.RepoFiles, RepoFile{Path: file, Untracked: true})
			} else {
				g.RepoSkills = append(g.RepoSkills, RepoSkill{name, file, place, applies.Description})
			}
			continue
		}
		_, rule.Text = textfile.SplitFrontMatter(text)
		if g.isEjected(rule.Text) {
			continue
		}
		rule.Paths = applies.Paths
		g.add(rule.at(file), file, from, nil)
	}
}

// gatherNested makes the rules of each folder apply to the files below it.
func (g *gatherer) gatherNested(names []string) {
	folders := map[string]bool{}
	for _, file := range g.Tracked {
		if slices.Contains(names, path.Base(file)) && !strings.HasPrefix(file, ".") && strings.Contains(file, "/") {
			folders[path.Dir(file)] = true
		}
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "!", `\!`)
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		var rule Rule
		for _, name := range names {
			text, found := g.read(g.Worktree, path.Join(folder, name))
			if !found {
				continue
			}
			if rule.Name == "" {
				rule = Rule{Text: text, Paths: []string{literal.Replace(folder) + "/**"}}.at(path.Join(folder, name))
			}
			// A harness that reads a file of its own there has been given what is meant for it.
			rule.Places = append(rule.Places, Place{Path: NestedPrefix + name})
		}
		g.add(rule, rule.Name, g.Worktree, nil)
	}
}

func (g *gatherer) gatherSkills(place string) {
	if g.untracked(place) {
		return
	}
	names, _ := g.Worktree.List(place) // a harness finds no skill in what can't be listed either
	for _, name := range names {
		file := path.Join(place, name, SkillFile)
		text, err := g.Worktree.Read(file)
		if err != nil {
			continue
		}
		front, body := textfile.SplitFrontMatter(text)
		fields, _ := textfile.FrontMatterFields(front, file)
		description, _ := fields["description"].(string)
		if description == "" {
			description, _, _ = strings.Cut(strings.TrimLeft(body, "# \n"), "\n")
		}
		if textfile.IsTrue(fields[ManualField]) {
			description = ""
		}
		g.RepoSkills = append(g.RepoSkills, RepoSkill{name, file, place, description})
	}
}

// read names a file that is there and can't be read. It doesn't stop a launch, since it may be another tool's.
func (g *gatherer) read(from OnDisk, file string) (text string, found bool) {
	text, err := from.Read(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		g.notify(notice.New("rules-unread", "some of the project's rules are left out: %v", err).
			Hinting("%s", notice.HintOf(err)))
	}
	return text, err == nil
}

// at names a rule of the project for its file.
func (r Rule) at(file string) Rule {
	r.Name, r.Tier, r.From = file, FromProject, "the project: "+notice.EscapeLine(file)
	return r
}

// add takes a rule, and then each file that it includes. above are the files that led to it.
func (g *gatherer) add(rule Rule, file string, from OnDisk, above []string) {
	text := strings.TrimSpace(rule.Text)
	key := text + "\x00" + strings.Join(rule.Paths, "\x00")
	includes := markdown.Includes(text)
	onlyIncludes := len(includes) > 0 && len(strings.Fields(text)) == len(includes)
	at, repeated := g.byText[key]
	switch {
	case repeated:
		g.rules[at].Places = append(slices.Clone(g.rules[at].Places), rule.Places...)
	case rule.Name == ProjectPlace || text != "" && !onlyIncludes:
		g.byText[key], g.rules = len(g.rules), append(g.rules, rule)
		g.noteHiddenText(ProjectRules{File: file, Text: rule.Text})
	}
	if len(above) == MaxIncludeDepth || repeated && len(above) > 1 {
		return
	}
	for _, include := range includes {
		target := path.Join(path.Dir(file), include)
		if strings.HasPrefix(include, "~/") || path.IsAbs(include) || !fs.ValidPath(target) {
			g.noteOutside(file, include)
			continue
		}
		// Most words after an @ are people or packages, and no files.
		text, err := from.Read(target)
		if err != nil || target == file || slices.Contains(above, target) {
			continue
		}
		included := Rule{Text: text, Paths: rule.Paths, Untracked: rule.Untracked}.at(target)
		for _, place := range rule.Places {
			included.Places = append(included.Places, Place{Path: place.Path, Included: true})
		}
		g.add(included, target, from, append(slices.Clone(above), file))
	}
}

func (g *gatherer) noteOutside(file, include string) {
	if path.Ext(include) != "" {
		g.notify(notice.New("include-outside", "%s includes %s, which is outside the repository and is not given",
			file, include).
			Hinting("make that file a rule of your catalogue, with git omh config edit rules NAME"))
	}
}
