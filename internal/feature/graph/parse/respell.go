package parse

import (
	"regexp"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
)

// Root is the first step of a chain that starts at the top of all namespaces.
const Root = "#root"

// respell puts a match into the syntax that the other languages share, where its own language differs.
func respell(family lang.Family, m match) match {
	switch family {
	case lang.PHP:
		return respellPHP(m)
	case lang.Swift:
		return respellSwift(m)
	case lang.Shell:
		return respellShell(m)
	default:
		return m
	}
}

// The patterns are compiled on first use, since the program also starts inside hooks.
var (
	phpLiteral  = lazyPattern(`['"]([^'"]*)['"][\s)]*$`)
	phpUse      = lazyPattern(`^(use\s+)?((function|const)\s+)?\\?`)
	phpRooted   = lazyPattern(`(^|[\s(|])\\`)
	phpProperty = lazyPattern(`->\s*\w+\s*\(?`)
	phpKeyword  = lazyPattern(`^(new\s+)?(\$this|static|self|parent)\b`)

	swiftPrefix     = lazyPattern(`^(:\s*)?((try[?!]?|await|some|any|inout)\s+)*`)
	swiftDictionary = lazyPattern(`^\[[\w.]+\s*:\s*`)

	// shellPath finds what follows the last expansion, as in "$(dirname "$0")/lib.sh".
	shellPath = lazyPattern(`^.*([)}]|\$\w+)["']?/`)
)

func lazyPattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

func respellPHP(m match) match {
	switch m.is {
	case "import":
		// Only the end of __DIR__ . '/lib.php' is known.
		literal := phpLiteral().FindStringSubmatch(m.value)
		if literal == nil {
			return match{}
		}
		m.value = strings.TrimPrefix(literal[1], "/")
		return m
	case "use":
		m.value = Root + "." + strings.ReplaceAll(phpUse().ReplaceAllString(m.value, ""), `\`, ".")
		return m
	case "field":
		m.name = "$" + strings.TrimPrefix(m.name, "$")
	}
	if m.is != string(Function) && m.owner == "" {
		m.name = phpText(m.name)
	}
	m.owner, m.value, m.typ = phpText(m.owner), phpText(m.value), phpText(strings.TrimPrefix(m.typ, "?"))
	if m.typ == "mixed" || m.typ == "object" {
		m.typ = ""
	}
	return m
}

func phpText(text string) string {
	if strings.Contains(text, `\`) {
		text = strings.ReplaceAll(phpRooted().ReplaceAllString(text, "${1}"+Root+"."), `\`, ".")
	}
	// A property keeps its $, so that it is not taken for a method of the same name.
	text = phpProperty().ReplaceAllStringFunc(text, func(step string) string {
		if strings.HasSuffix(step, "(") {
			return step
		}
		return "->$" + strings.TrimSpace(step[len("->"):])
	})
	if at := phpKeyword().FindStringSubmatchIndex(text); at != nil {
		shared := map[string]string{"$this": "this", "static": "Self", "self": "Self", "parent": "super"}
		text = text[:at[4]] + shared[text[at[4]:at[5]]] + text[at[5]:]
	}
	return text
}

func respellSwift(m match) match {
	m.value = swiftPrefix().ReplaceAllString(m.value, "")
	m.typ = swiftDictionary().ReplaceAllString(swiftPrefix().ReplaceAllString(m.typ, ""), "[")
	if m.is == "call" {
		m.name = swiftPrefix().ReplaceAllString(m.name, "")
	}
	return m
}

// respellShell keeps a function's name whole, since dots, dashes and colons are ordinary letters there.
func respellShell(m match) match {
	m.verbatim = true
	m.name = strings.Trim(m.name, `"'`)
	m.value = shellPath().ReplaceAllString(m.value, "")
	return m
}
