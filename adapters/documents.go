package adapters

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/internal/file/textfile"
)

// documents are the JSON and TOML files that several parts of an adapter add to,
// by path. Their shape is each harness's own, so they are untyped.
type documents map[string]object

type object = map[string]any

func isDocument(file string) bool { return path.Ext(file) == ".json" || isTOML(file) }

func isTOML(file string) bool { return path.Ext(file) == ".toml" }

// add lays content over what the file holds so far.
func (d documents) add(file, content string) error {
	added := object{}
	unmarshal := json.Unmarshal
	if isTOML(file) {
		unmarshal = toml.Unmarshal
	}
	if err := unmarshal([]byte(content), &added); err != nil {
		return err
	}
	merge(d.table(file, ""), added)
	return nil
}

func merge(into, from object) {
	for key, value := range from {
		existing, wasTable := into[key].(object)
		if table, isTable := value.(object); isTable && wasTable {
			merge(existing, table)
		} else {
			into[key] = value
		}
	}
}

// table returns the object at a dotted key, making it if needed.
func (d documents) table(file, key string) object {
	if d[file] == nil {
		d[file] = object{}
	}
	table := d[file]
	for part := range strings.FieldsFuncSeq(key, func(r rune) bool { return r == '.' }) {
		inner, ok := table[part].(object)
		if !ok {
			inner = object{}
			table[part] = inner
		}
		table = inner
	}
	return table
}

func encode(file string, document object) (string, error) {
	if !isTOML(file) {
		return textfile.EncodeJSON(document, "", "  ")
	}
	var out strings.Builder
	err := toml.NewEncoder(&out).SetMarshalJSONNumbers(true).Encode(document)
	return out.String(), err
}

// fillJSON decodes a template in which each {{name}} stands for a whole JSON value.
func fillJSON(template string, values object) (any, error) {
	var pairs []string
	for name, value := range values {
		encoded, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, "{{"+name+"}}", string(encoded))
	}
	decoder := json.NewDecoder(strings.NewReader(strings.NewReplacer(pairs...).Replace(template)))
	decoder.UseNumber()
	var filled any
	err := decoder.Decode(&filled)
	return filled, err
}
