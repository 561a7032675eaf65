package lang

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed rules/*.yml
var ruleFiles embed.FS

// Separator parts the five fields of a match's message: is, name, owner, type and value.
const Separator = "\x1f"

// A rule is one entry of a rule file. rules/README.md describes the format.
type rule struct {
	Is    string    `yaml:"is"`
	Node  string    `yaml:"node"`
	Name  string    `yaml:"name"`
	Owner string    `yaml:"owner"`
	Type  string    `yaml:"type"`
	Value string    `yaml:"value"`
	Where yaml.Node `yaml:"where"`
}

type astGrepRule struct {
	ID       string  `yaml:"id"`
	Language string  `yaml:"language"`
	Severity string  `yaml:"severity"`
	Message  string  `yaml:"message"`
	Rule     matcher `yaml:"rule"`
}

// Rules returns the language's rules as YAML documents for ast-grep.
func (l *Language) Rules() ([]byte, error) {
	var out bytes.Buffer
	for _, name := range l.ruleFiles {
		rules, err := readRules(name)
		if err != nil {
			return nil, err
		}
		for _, r := range rules {
			for _, variant := range r.variants() {
				compiled := variant.compile()
				compiled.ID, compiled.Language = l.grammar+strconv.Itoa(out.Len()), l.grammar
				document, err := yaml.Marshal(compiled)
				if err != nil {
					return nil, err
				}
				out.WriteString("---\n")
				out.Write(document)
			}
		}
	}
	return out.Bytes(), nil
}

// Digest changes whenever a rule does, which retires the parses made with the old ones.
func Digest() string {
	sum := sha256.New()
	names, _ := fs.Glob(ruleFiles, "rules/*") // the pattern is valid, and embedded files always open
	for _, name := range names {
		content, _ := ruleFiles.ReadFile(name)
		sum.Write(content)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
}

func readRules(name string) ([]rule, error) {
	content, err := ruleFiles.ReadFile("rules/" + name + ".yml")
	if err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	var rules []rule
	if err := decoder.Decode(&rules); err != nil {
		return nil, fmt.Errorf("rules/%s.yml: %w", name, err)
	}
	return rules, nil
}

// variants spells out "#*", since one match of ast-grep captures one child.
func (r rule) variants() []rule {
	if !strings.Contains(r.Name, "#*") {
		return []rule{r}
	}
	variants := make([]rule, 4)
	for i := range variants {
		variants[i] = r
		variants[i].Name = strings.Replace(r.Name, "#*", "#"+strconv.Itoa(i+1), 1)
	}
	return variants
}

func (r rule) compile() astGrepRule {
	root := ofKind(r.Node)
	if !r.Where.IsZero() {
		root.All = append(root.All, &r.Where)
	}
	message := []string{r.Is}
	for i, path := range []string{r.Name, r.Owner, r.Type, r.Value} {
		if literal, ok := strings.CutPrefix(path, "="); ok || path == "" {
			message = append(message, literal)
			continue
		}
		variable := "$" + string(rune('A'+i))
		root.All = append(root.All, capture(path, variable, r.Node))
		message = append(message, variable)
	}
	return astGrepRule{Severity: "warning", Message: strings.Join(message, Separator), Rule: root}
}
