package catalogue

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/markdown"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// An Arrival is an item, with the file that it was made from and what was changed on the way.
type Arrival struct {
	Item
	From, Note string
}

// An Includer returns the file that another one includes as @include, if there is such a file.
type Includer func(from, include string) (file string, raw []byte, found bool)

// Rules returns the entries for a file of rules: itself, and a rule for each file that it includes.
// A rule that is loaded only on request becomes a skill, which is just that.
func Rules(name, file string, raw []byte, include Includer) ([]Arrival, error) {
	text, err := textfile.Decode(raw, file)
	if err != nil {
		return nil, err
	}
	applies := compose.WhenApplies(file, text)
	_, body := textfile.SplitFrontMatter(text)
	if applies.OnRequest {
		return []Arrival{ruleAsSkill(name, file, body, applies.Description)}, nil
	}
	r := &ruleReader{include: include, paths: applies.Paths, seen: []string{file}}
	r.found = []Arrival{{Item: Document(compose.Rules, name, string(raw)), From: file}}
	r.follow(0, body, 1)
	return r.found, nil
}

func ruleAsSkill(name, file, body, description string) Arrival {
	fields := map[string]any{"name": name, "description": cmp.Or(description, "The rule "+name+".")}
	note := "it is a rule that the model asks for, so it is a skill now"
	if description == "" {
		fields[compose.ManualField] = true
		note = "it is a rule that you ask for, so it is a skill now that only you can start"
	}
	files := map[string]Content{compose.SkillFile: {Bytes: []byte(frontMatter(fields) + body)}}
	return Arrival{Item{Kind: compose.Skills, Name: name, Files: files}, file, note}
}

func frontMatter(fields map[string]any) string {
	encoded, _ := yaml.Marshal(fields) // strings and switches always encode
	return "---\n" + string(encoded) + "---\n"
}

type ruleReader struct {
	include Includer
	// paths are those of the first rule, which hold for all that it includes.
	paths, seen []string
	found       []Arrival
}

// follow takes the files that the rule found[at] includes.
func (r *ruleReader) follow(at int, body string, depth int) {
	for _, written := range markdown.Includes(body) {
		r.found[at].Origin = &compose.Origin{}
		file, raw, found := r.include(r.found[at].From, written)
		if found && slices.Contains(r.seen, file) || !found && path.Ext(written) != ".md" {
			continue
		}
		text, err := textfile.Decode(raw, file)
		name := r.freeName(file)
		note := fmt.Sprintf("@%s is the rule %s now", written, name)
		taken := false
		switch {
		case !found || err != nil:
			note = fmt.Sprintf("@%s is left out, since there is no such text", written)
		case depth > compose.MaxIncludeDepth:
			note = fmt.Sprintf("@%s is left out, since harnesses stop at %d includes", written, compose.MaxIncludeDepth)
		case len(redact.Find(text)) > 0:
			note = fmt.Sprintf("@%s is left out, since it holds a secret", written)
		default:
			taken = true
		}
		r.found[at].Note = strings.TrimPrefix(r.found[at].Note+"; "+note, "; ")
		if !taken {
			continue
		}
		_, included := textfile.SplitFrontMatter(text)
		if r.paths != nil {
			raw = []byte(frontMatter(map[string]any{"paths": r.paths}) + included)
		}
		r.seen = append(r.seen, file)
		r.found = append(r.found, Arrival{Item: Document(compose.Rules, name, string(raw)), From: file})
		r.follow(len(r.found)-1, included, depth+1)
	}
}

// freeName names an included file after the first rule, so that the two are composed side by side.
func (r *ruleReader) freeName(file string) string {
	stem := r.found[0].Name + "-" + strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	name := stem
	for n := 2; slices.ContainsFunc(r.found, func(a Arrival) bool { return a.Name == name }); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

// DeclaredName returns the name in a subagent's front matter, which is what harnesses call it, or else fallback.
func DeclaredName(raw []byte, fallback string) string {
	text, _ := textfile.Decode(raw, "")
	front, _ := textfile.SplitFrontMatter(text)
	fields, _ := textfile.FrontMatterFields(front, "")
	if name, _ := fields["name"].(string); compose.CheckName(name) == nil {
		return name
	}
	return fallback
}
