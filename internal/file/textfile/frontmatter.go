package textfile

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/git-omh/git-omh/internal/notice"
)

// SplitFrontMatter separates the YAML between two leading "---" lines from the
// body. Text that has no such block is all body.
func SplitFrontMatter(text string) (front, body string) {
	rest := strings.TrimLeft(text, " \t\n")
	first, rest, _ := strings.Cut(rest, "\n")
	if strings.TrimRight(first, " \t") != "---" {
		return "", text
	}
	offset := 0
	for line := range strings.Lines(rest) {
		if strings.TrimRight(line, " \t\n") == "---" {
			return rest[:offset], strings.TrimLeft(rest[offset+len(line):], "\n")
		}
		offset += len(line)
	}
	return "", text
}

// DecodeFrontMatter fills into from what SplitFrontMatter returned.
func DecodeFrontMatter(front, label string, into any) error {
	err := yaml.Unmarshal([]byte(front), into)
	if err == nil {
		return nil
	}
	cause := strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml:"), " unmarshal errors:"))
	cause, _, _ = strings.Cut(cause, "\n")
	line := 0
	if _, scanErr := fmt.Sscanf(cause, "line %d:", &line); scanErr == nil {
		_, cause, _ = strings.Cut(cause, ": ")
	}
	return notice.Errorf("front matter: %s", cause).At(label, line+1).
		Hinting("write it as YAML, and quote a value that holds a colon")
}
