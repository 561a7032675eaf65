package settings

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/git-omh/git-omh/internal/file/redact"
)

// Model is a [models.NAME] table: a model, where it is served, and where its key comes from. It never holds a key.
type Model struct {
	Provider, Address, Model string
	// Headers may hold ${VARIABLES}, and {{key}} for a key that goes elsewhere than the provider's own header.
	Headers            map[string]string
	KeyEnv, KeyCommand string
}

func modelDefinitions() []Definition {
	return []Definition{
		modelKey("provider", `"bedrock"`, "Which of the harness's providers serves a model that --model names.",
			checkWord, func(m *Model, _ Key, text string) { m.Provider = text }),
		modelKey("address", `"https://llm.example.com"`, "Where that is, in place of the provider's own address.",
			checkURL, func(m *Model, _ Key, text string) { m.Address = text }),
		modelKey("model", `"opus"`, "The model's name at the provider.",
			CheckModelName, func(m *Model, _ Key, text string) { m.Model = text }),
		modelKey("headers.*", `"${TEAM}"`, "A header that the gateway adds. It may hold ${VARIABLE} and {{key}}.",
			nil, func(m *Model, key Key, text string) { put(&m.Headers, key[3], text) }),
		modelKey("key_env", `"WORK_KEY"`, "The variable of yours that holds the key.",
			checkVariable, func(m *Model, _ Key, text string) { m.KeyEnv = text }),
		modelKey("key_command", `"pass show llm"`, "A command that prints the key, on the host.",
			nil, func(m *Model, _ Key, text string) { m.KeyCommand = text }),
	}
}

func modelKey(name, example, doc string, check func(string) error, set func(*Model, Key, string)) Definition {
	return Definition{Key: "models.*." + name, Type: Text, Class: PersonalOnly, Example: example, Doc: doc, check: check,
		store: func(s *Settings, key Key, v Value) {
			model := s.Models[key[1]]
			set(&model, key, v.Text())
			put(&s.Models, key[1], model)
		}}
}

// CheckModelName refuses a name that would not stay one word in an argument or in a JSON string.
func CheckModelName(name string) error {
	if checkWord(name) != nil || strings.ContainsAny(name, `"\{}`) {
		return fmt.Errorf("%q is not a model's name", name)
	}
	return nil
}

// checkVariable leaves the word out of its error, since it may be the key itself.
func checkVariable(word string) error {
	misplaced := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if word == "" || strings.ContainsFunc(word, misplaced) || redact.Text(word) != word {
		return errors.New("it must be a variable's name, with no $, and never the key itself")
	}
	return nil
}
