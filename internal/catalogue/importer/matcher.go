package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/hooks"
)

// matchedTools reads a matcher that lists tools by name.
// A kind is wider than one of its tools, which a block must not become.
func (r *reader) matchedTools(matcher string, blocks bool) (tools hooks.Words, note string, err error) {
	if hooks.Matcher(matcher).All() {
		return nil, "", nil
	}
	names := strings.FieldsFunc(matcher, func(c rune) bool { return strings.ContainsRune("^$()|, ", c) })
	var more []string
	for i, name := range names {
		name = cmp.Or(r.Hooks.Synonyms[name], name)
		names[i] = name
		kind := r.kindOf(name)
		if !slices.Contains(hooks.Tools(), kind) {
			return nil, "", fmt.Errorf("omh has no kind of tool for %s", name)
		}
		if !slices.Contains(tools, string(kind)) {
			tools, more = append(tools, string(kind)), append(more, r.adapter.Tools[kind]...)
		}
	}
	more = slices.DeleteFunc(more, func(name string) bool {
		return slices.Contains(names, name) || slices.Contains(r.Hooks.MinorTools, name)
	})
	switch {
	case len(more) == 0:
		return tools, "", nil
	case blocks:
		return nil, "", fmt.Errorf("it would also block %s", strings.Join(more, " and "))
	}
	return tools, "it also fires on " + strings.Join(more, " and ") + " now", nil
}
