package textfile

import (
	"maps"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

var fieldStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]+:(\s|$)`) })

// FrontMatterFields reads front matter as leniently as the harnesses do. A field that is no YAML,
// such as "description: Use it when: asked" or "globs: *.ts", is taken as text.
// It fails only if the front matter is not a list of fields at all.
func FrontMatterFields(front, label string) (map[string]any, error) {
	if err := CheckDepth(front, label, "#"); err != nil {
		return nil, err
	}
	fields := map[string]any{}
	strictErr := DecodeFrontMatter(front, label, &fields)
	if strictErr == nil && fields != nil {
		return fields, nil
	}
	var written []string
	for line := range strings.Lines(front) {
		switch {
		case fieldStart().MatchString(line):
			written = append(written, line)
		case written != nil:
			written[len(written)-1] += line
		case strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#"):
			return map[string]any{}, strictErr
		}
	}
	fields = map[string]any{}
	for _, field := range written {
		var decoded map[string]any
		if yaml.Unmarshal([]byte(field), &decoded) != nil {
			key, value, _ := strings.Cut(field, ":")
			decoded = map[string]any{key: strings.TrimSpace(value)}
		}
		maps.Copy(fields, decoded)
	}
	return fields, nil
}

// IsTrue reports whether a field of front matter says yes, with or without quotes.
func IsTrue(value any) bool {
	word, _ := value.(string)
	word = strings.ToLower(word)
	return value == true || value == 1 || word == "true" || word == "yes" || word == "on"
}
