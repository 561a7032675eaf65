package adapters

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/internal/file/textfile"
)

// Manual is how a skill says that only the user may start it: a Field of its front matter that is
// true, or a dotted Key that is false in a YAML File of its folder.
type Manual struct {
	Field string `toml:"field"`
	File  string `toml:"file"`
	Key   string `toml:"key"`
}

// manualMarks are those of every shipped harness, since a skill may have been written for any of them.
var manualMarks = sync.OnceValue(func() (marks []Manual) {
	for _, name := range builtInNames() {
		// Only that line is decoded, since whole adapters would slow each launch.
		text, _ := builtIn.ReadFile("harnesses/" + name + ".toml")
		_, rest, found := bytes.Cut(text, []byte("\nmanual ="))
		value, _, _ := bytes.Cut(rest, []byte("\n"))
		var line struct{ Manual Manual }
		if found && toml.Unmarshal(append([]byte("manual ="), value...), &line) == nil && !slices.Contains(marks, line.Manual) {
			marks = append(marks, line.Manual)
		}
	}
	return marks
})

// isOn reports whether the skill in dir, with that front matter, has the mark.
func (m Manual) isOn(dir string, fields object) bool {
	if m.File == "" {
		return m.Field != "" && textfile.IsTrue(fields[m.Field])
	}
	var value any
	if text := m.read(dir); text == "" || yaml.Unmarshal([]byte(text), &value) != nil {
		return false
	}
	for key := range strings.SplitSeq(m.Key, ".") {
		table, _ := value.(object)
		value = table[key]
	}
	return value == false
}

func (m Manual) read(dir string) string {
	text, _ := textfile.Read(filepath.Join(dir, m.File), m.File) // most skills have no such file
	return text
}

// mark returns the mark's file, given what it holds so far.
func (m Manual) mark(existing string) string {
	var whole object
	if yaml.Unmarshal([]byte(existing), &whole) != nil || whole == nil {
		whole = object{}
	}
	var value any = false
	for _, key := range slices.Backward(strings.Split(m.Key, ".")) {
		value = object{key: value}
	}
	added, _ := value.(object)
	merge(whole, added)
	text, _ := yaml.Marshal(whole) // it was decoded from YAML
	return string(text)
}
