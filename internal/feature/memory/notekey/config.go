// Package notekey says which keys a memory note may have, and how long a note
// under each lasts. A repository sets both in its memory.toml.
package notekey

import (
	_ "embed"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// DefaultConfig is the memory.toml that init writes, and that holds where there is none.
//
//go:embed default.toml
var DefaultConfig string

// A Config is a repository's memory.toml.
type Config struct {
	// Expiry is 0 for never.
	Expiry time.Duration
	Keys   []Template
}

// A Template is one family of keys, such as gotcha/{topic}.
type Template struct {
	Template    string
	Description string
	Expiry      time.Duration
	pattern     *regexp.Regexp
}

type configFile struct {
	Version int    `toml:"version"`
	Expiry  string `toml:"expiry"`
	Keys    []struct {
		Template    string `toml:"template"`
		Description string `toml:"description"`
		Expiry      string `toml:"expiry"`
	} `toml:"keys"`
}

// ParseConfig reads the clean text of a memory.toml. An unknown key is a notice.
func ParseConfig(text, label string) (Config, []notice.Notice, error) {
	file, notices, err := decodeConfig(text, label)
	if err != nil {
		return Config{}, nil, err
	}
	var faults []error
	fault := func(value string, err *notice.Error) {
		faults = append(faults, err.At(label, lineOf(text, value)))
	}
	expiry := func(value string, inherited time.Duration) time.Duration {
		if value == "" {
			return inherited
		}
		age, ok := parseAge(value)
		if !ok {
			fault(value, notice.Errorf("%q is not an expiry", value).Hinting(`write "12h", "30d", "8w" or "never"`))
		}
		return age
	}
	config := Config{Expiry: expiry(file.Expiry, 0)}
	for _, key := range file.Keys {
		pattern, ok := compileTemplate(key.Template)
		if !ok {
			fault(key.Template, notice.Errorf("%q is not a key template", key.Template).
				Hinting(`write lower-case parts joined by /, such as template = "gotcha/{topic}"`))
		}
		config.Keys = append(config.Keys,
			Template{key.Template, key.Description, expiry(key.Expiry, config.Expiry), pattern})
	}
	if len(faults) > 0 {
		return Config{}, notices, errors.Join(faults...)
	}
	return config, notices, nil
}

func decodeConfig(text, label string) (file configFile, notices []notice.Notice, err error) {
	if err := textfile.CheckDepth(text, label, "#"); err != nil {
		return file, nil, err
	}
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&file)
	if err := CheckVersion(file.Version, label); err != nil {
		return file, nil, err
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, field := range unknown.Errors {
			line, _ := field.Position()
			name := field.Key()[len(field.Key())-1]
			notices = append(
				notices,
				notice.New("memory-unknown-key", "%s: unknown key %q", notice.Place(label, line), name).
					Hinting("%s", notice.Suggest(name, strings.Split(knownKeys, ", "), "the keys are "+knownKeys)),
			)
		}
		return file, notices, nil
	}
	if err == nil {
		return file, nil, nil
	}
	line, cause := 0, strings.TrimPrefix(err.Error(), "toml: ")
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = placed.Position()
	}
	if strings.HasPrefix(cause, "cannot ") { // the rest of that message names Go types
		cause = "a value of the wrong type"
	}
	return file, nil, notice.Errorf("%s", cause).At(label, line).
		Hinting(`write expiry = "90d", and for each family of keys [[keys]] with template = "gotcha/{topic}"`)
}

// lineOf finds the first line that assigns value, or 0.
func lineOf(text, value string) int {
	assignment := regexp.MustCompile(`(?m)^[^#\n]*=\s*["']` + regexp.QuoteMeta(value) + `["']`)
	if match := assignment.FindStringIndex(text); match != nil {
		return textfile.LineAt(text, match[0])
	}
	return 0
}

const day = 24 * time.Hour

func parseAge(text string) (time.Duration, bool) {
	text = strings.ToLower(text)
	for suffix, unit := range map[string]time.Duration{"h": time.Hour, "d": day, "w": 7 * day} {
		if number, ok := strings.CutSuffix(text, suffix); ok {
			count, err := strconv.ParseUint(number, 10, 13) // the most weeks that a Duration holds
			return time.Duration(count) * unit, err == nil && count > 0
		}
	}
	return 0, text == "never"
}

func compileTemplate(template string) (*regexp.Regexp, bool) {
	literals := regexp.MustCompile(`\{\w+\}`).Split(template, -1)
	if !Valid(strings.Join(literals, "x")) {
		return nil, false
	}
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	return regexp.MustCompile("^" + strings.Join(literals, "[^/]+") + "$"), true
}

// Lifetime returns how long a note lasts, and whether its key is allowed.
func (c Config) Lifetime(key string) (age time.Duration, allowed bool) {
	if i := slices.IndexFunc(c.Keys, func(t Template) bool { return t.pattern.MatchString(key) }); i >= 0 {
		return c.Keys[i].Expiry, true
	}
	return c.Expiry, len(c.Keys) == 0
}

// Describe lists the families of keys, for the agent.
func (c Config) Describe() string {
	if len(c.Keys) == 0 {
		return "any short name, such as gotcha/flaky-login-test"
	}
	families := make([]string, len(c.Keys))
	for i, key := range c.Keys {
		families[i] = key.Template
		if key.Description != "" {
			families[i] += " (" + key.Description + ")"
		}
	}
	return strings.Join(families, "; ")
}

const knownKeys = "version, expiry, keys, template, description"
