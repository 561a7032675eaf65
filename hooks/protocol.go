package hooks

import (
	_ "embed" // for the protocol
	"errors"
	"regexp/syntax"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed protocol.toml
var protocolFile []byte

// protocolNames are the names that a script hook knows things by, whichever harness runs it.
type protocolNames struct {
	Project, Server string
	Patch, Minor    []string
	Events          map[Moment]string
}

var protocol = sync.OnceValue(func() (names protocolNames) {
	if err := toml.Unmarshal(protocolFile, &names); err != nil {
		panic(err) // the file is embedded, and every test of a script reads it
	}
	return names
})

// ScriptMoments lists the moments that a script hook may use.
func ScriptMoments() []Moment { return append(Moments(), TurnStart, ToolFailed) }

// A Matcher picks tools, or ways to start a session, by their names in the script protocol.
// It is a list of names such as Edit|Write, or else a regular expression that may match anywhere.
type Matcher string

// All reports whether the matcher takes everything.
func (m Matcher) All() bool { return m == "" || m == "*" || m == ".*" }

// names returns the matcher's names, or nil if it is a regular expression.
func (m Matcher) names() []string {
	const separators = "|, "
	special := func(c rune) bool {
		word := c == '_' || c == '-' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
		return !word && !strings.ContainsRune(separators, c)
	}
	if m.All() || strings.ContainsFunc(string(m), special) {
		return nil
	}
	return strings.FieldsFunc(string(m), func(c rune) bool { return strings.ContainsRune(separators, c) })
}

// pattern spells the matcher as a regular expression.
func (m Matcher) pattern() string {
	switch names := m.names(); {
	case m.All():
		return ""
	case names != nil:
		return "^(" + strings.Join(names, "|") + ")$"
	}
	return string(m)
}

// check allows lookaround, which JavaScript and jq have and Go lacks.
func (m Matcher) check() error {
	plain := strings.NewReplacer("(?=", "(", "(?!", "(", "(?<=", "(", "(?<!", "(").Replace(m.pattern())
	_, err := syntax.Parse(plain, syntax.Perl)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return errors.New(fault.Code.String())
	}
	return err
}
