package adapters

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

const seeDocs = "docs/adapters.md describes every key"

// decode lays text over what into holds: tables are merged, and any other value is replaced.
func decode(text, label string, into *Adapter) error {
	if err := textfile.CheckDepth(text, label, "#"); err != nil {
		return err
	}
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var faults []error
		for _, field := range unknown.Errors {
			line, _ := field.Position()
			key := strings.Join(field.Key(), ".")
			faults = append(faults, notice.Errorf("%s is not a key of an adapter", key).At(label, line).
				Hinting("%s", notice.Suggest(key, knownKeys(), "remove it; docs/adapters.md lists the keys")))
		}
		return errors.Join(faults...)
	} else if err == nil {
		return nil
	}
	line := 0
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = placed.Position()
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	mistyped := regexp.MustCompile(`^cannot decode TOML ([\w ]+?) into .* of type (\S+)$`).FindStringSubmatch(cause)
	if mistyped != nil {
		wanted := map[string]string{
			"string": "a string", "[]string": "a list of strings", "int": "a number", "*int": "a number",
			"bool": "true or false",
		}[mistyped[2]]
		cause = fmt.Sprintf("this key takes %s, and not this %s", cmp.Or(wanted, "a table"), mistyped[1])
	}
	return notice.Errorf("%s", cause).At(label, line).Hinting("%s", seeDocs)
}

// knownKeys lists the dotted keys of an adapter, to suggest the nearest.
func knownKeys() []string { return keysOf(reflect.TypeFor[Adapter](), "") }

func keysOf(t reflect.Type, prefix string) (keys []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t == reflect.TypeFor[map[hooks.Moment]hooks.Event]() {
		for _, moment := range hooks.Moments() {
			keys = append(keys, keysOf(t.Elem(), prefix+string(moment)+".")...)
		}
	}
	if t.Kind() != reflect.Struct {
		return keys
	}
	for _, field := range reflect.VisibleFields(t) {
		if name := field.Tag.Get("toml"); name != "" && name != "-" {
			keys = append(append(keys, prefix+name), keysOf(field.Type, prefix+name+".")...)
		}
	}
	return keys
}
