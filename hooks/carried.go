package hooks

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// ScriptsVariable leads a command to the catalogue's scripts. Only those that a command names are staged.
const ScriptsVariable = "OMH_SCRIPTS"

var scriptPath = sync.OnceValue(func() *regexp.Regexp {
	const variable = `\$(?:` + ScriptsVariable + `|\{` + ScriptsVariable + `\})`
	return regexp.MustCompile(variable + `\\?"?/([\w@+.-]+(?:/[\w@+.-]+)*)`)
})

// ScriptsIn returns the paths below $OMH_SCRIPTS that text names.
func ScriptsIn(text string) []string {
	var paths []string
	for _, match := range scriptPath().FindAllStringSubmatch(text, -1) {
		paths = append(paths, match[1])
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Scripts returns the paths below $OMH_SCRIPTS that the hook names when it runs in a harness.
func (h Hook) Scripts(harness string) []string {
	return ScriptsIn(strings.Join([]string{h.Capture, h.When, h.Body, string(h.Raw[harness])}, "\n"))
}

// Export returns what goes before a shell command to give it a variable.
func Export(name, value string) string { return fmt.Sprintf("export %s=%s; ", name, Quote(value)) }

// exports returns what goes before the hook's commands to give them their variables.
func (t Target) exports(h Hook) string {
	var text strings.Builder
	if h.mentions(ScriptsVariable) {
		text.WriteString(Export(ScriptsVariable, t.Scripts))
	}
	for _, name := range slices.Sorted(maps.Keys(h.Env)) {
		text.WriteString(Export(name, h.Env[name]))
	}
	return text.String()
}

// ProjectVariable is the one in which a script finds the top of the project.
func ProjectVariable() string { return protocol().Project }
