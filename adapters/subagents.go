package adapters

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
)

func (r *renderer) subagents() error {
	binding := r.adapter.Subagents
	if binding == nil {
		for _, subagent := range r.profile.Subagents {
			r.dropUnbound(compose.Subagents, subagent.Name)
		}
		return nil
	}
	return r.renderEntries(compose.Subagents, r.profile.Subagents, binding.Format, func(e *entry) string {
		return toolMap{CatalogueAdapter().Tools, r.adapter.Tools}.limit(e, binding.Limit)
	})
}

// A toolMap leads from the catalogue's name for a tool, through its kind, to a harness's names.
type toolMap struct{ from, to map[hooks.Tool][]string }

// limit gives the subagent no more tools than it has in the catalogue, or says why it can't.
func (m toolMap) limit(e *entry, limit *Limit) (obstacle string) {
	for _, key := range []string{"permission", "sandbox_mode", "readonly"} {
		if e.fields[key] != nil {
			return fmt.Sprintf("its field %s limits it in another harness's terms; list its tools under tools", key)
		}
	}
	allowed, listsAllowed := toolNames(e.fields["tools"])
	denied, listsDenied := toolNames(e.fields["disallowedTools"])
	if !listsAllowed || !listsDenied {
		return "its tools are not a list of names"
	}
	usesKinds := slices.ContainsFunc(slices.Concat(allowed, denied), m.isKind)
	if limit != nil && limit.Native && !usesKinds && (allowed == nil || len(allowed) > 0) {
		return ""
	}
	delete(e.fields, "tools")
	planning := e.fields["permissionMode"] == "plan"
	var names []string
	switch {
	case allowed == nil && denied == nil && !planning:
		return ""
	case limit == nil:
		return "a subagent's tools can't be limited there"
	case limit.Native && !slices.ContainsFunc(denied, m.isKind):
		names = m.spellKinds(allowed)
	default:
		if planning {
			denied = append(denied, string(hooks.Edit), string(hooks.Shell))
			delete(e.fields, "permissionMode")
		}
		delete(e.fields, "disallowedTools")
		names = m.translate(e, allowed, denied)
	}
	if names == nil {
		return "none of its tools is there, and an empty list would mean all"
	}
	e.translated[limit.Key] = limit.spell(names)
	return ""
}

// translate returns the harness's tools of each kind that is allowed and not denied.
// A tool of no kind, or one with a pattern such as Bash(git log:*), is left out.
func (m toolMap) translate(e *entry, allowed, denied []string) (names []string) {
	if allowed == nil {
		for _, kind := range slices.Sorted(maps.Keys(m.to)) {
			allowed = append(allowed, string(kind))
		}
		e.lost = append(e.lost, "a deny list, so it gets no MCP tool")
	}
	for _, name := range allowed {
		kind := m.kindOf(name)
		isDenied := slices.ContainsFunc(denied, func(other string) bool {
			bare, _, _ := strings.Cut(other, "(")
			return m.kindOf(bare) == kind
		})
		if m.to[kind] == nil {
			e.lost = append(e.lost, "the tool "+name)
		} else if !isDenied && !slices.Contains(names, m.to[kind][0]) {
			names = append(names, m.to[kind]...)
		}
	}
	return names
}

func (m toolMap) isKind(name string) bool { return m.from[hooks.Tool(name)] != nil }

func (m toolMap) kindOf(name string) hooks.Tool {
	for kind, names := range m.from {
		if name == string(kind) ||
			slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(known, name) }) {
			return kind
		}
	}
	return ""
}

func (m toolMap) spellKinds(written []string) (names []string) {
	for _, name := range written {
		if m.isKind(name) {
			names = append(names, m.to[hooks.Tool(name)]...)
		} else {
			names = append(names, name)
		}
	}
	return names
}

var toolName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\s,(]+(\([^)]*\))?`) })

// toolNames reads a list, or names in one string. No limit is nil, and an empty list is not.
func toolNames(field any) (names []string, ok bool) {
	switch field := field.(type) {
	case nil:
		return nil, true
	case string:
		names = toolName().FindAllString(field, -1)
	case []any:
		names = []string{}
		for _, item := range field {
			names = append(names, fmt.Sprint(item))
		}
	default:
		return nil, false
	}
	if slices.Equal(names, []string{"*"}) {
		return nil, true
	}
	return names, true
}

func (l *Limit) spell(names []string) any {
	switch l.As {
	case "words":
		return strings.Join(names, ", ")
	case "permissions":
		// Keys are written in order, so "*" comes first, and the later rule wins.
		permissions := map[string]string{"*": "deny"}
		for _, name := range names {
			permissions[name] = "allow"
		}
		return permissions
	}
	return names
}
