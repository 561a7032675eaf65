package scoped

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// Tags are the scopes of a machine, a source or a catalogue rule.
type Tags []string

// UnmarshalYAML reads a list, and reads "scopes: work, public" as one too.
func (t *Tags) UnmarshalYAML(node *yaml.Node) error {
	tags := strings.Split(node.Value, ",")
	if node.Kind != yaml.ScalarNode {
		if err := node.Decode(&tags); err != nil {
			return err
		}
	}
	*t = nil
	for _, tag := range tags {
		tag = strings.TrimSpace(tag)
		if tag != "" {
			*t = append(*t, tag)
		}
	}
	return nil
}

// Shares reports whether t and other have a tag in common, in any letter case.
func (t Tags) Shares(other Tags) bool {
	return slices.ContainsFunc(t, func(tag string) bool {
		return slices.ContainsFunc(other, func(theirs string) bool { return strings.EqualFold(tag, theirs) })
	})
}

var scopesKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)(^|[{,])\s*["']?scopes["']?\s*[:=]`)
})

// brokenMatter matches a file that starts with its scopes, whatever is wrong with the lines of --- around them.
var brokenMatter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\A\s*(-+\s*\n(.+\n)*?)?\s*scopes\s*:`)
})

// TagsOf returns the scopes in a catalogue rule's front matter, or nil if the rule is for every machine.
func TagsOf(text, label string) (Tags, error) {
	front, _ := textfile.SplitFrontMatter(text)
	if front == "" && brokenMatter().MatchString(text) {
		return nil, notice.Errorf("its scopes are not in front matter, so every machine would load it").At(label, 0).
			Hinting("start the file with a line of ---, the scopes, and another line of ---")
	}
	// Other tools' front matter is often not YAML, which matters only if it was meant to keep the rule in.
	if !scopesKey().MatchString(front) {
		return nil, nil
	}
	matter, err := decodeMatter(front, label)
	if err != nil || matter.Always {
		return nil, err
	}
	return matter.Scopes, nil
}
