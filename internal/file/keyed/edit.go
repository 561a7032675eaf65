package keyed

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/file/tomledit"
)

// Apply returns a file's bytes with the changes made. Its other keys, their order and its comments stay.
func Apply(raw []byte, label string, changes Settings) ([]byte, error) {
	text, err := textfile.Decode(raw, label)
	if err != nil {
		return nil, err
	}
	if _, err := Parse(text, label, nil); err != nil {
		return nil, err
	}
	if isTOML(label) {
		return applyTOML(raw, label, changes)
	}
	if text, err = applyJSON(text, changes); err != nil {
		return nil, err
	}
	return textfile.EncodeAs(raw, text), nil
}

func applyTOML(raw []byte, label string, changes Settings) ([]byte, error) {
	doc, err := tomledit.Parse(raw, label)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if change.Value == nil {
			err = doc.Unset(change.Key)
		} else {
			err = doc.Set(change.Key, Decode(change.Value))
		}
		if err != nil {
			return nil, err
		}
	}
	return doc.Bytes(), nil
}

// Decode returns a value as maps, slices and plain values. A whole number stays one, as TOML needs.
func Decode(value json.RawMessage) any {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	var decoded any
	_ = decoder.Decode(&decoded) // a Setting holds valid JSON
	return plainNumbers(decoded)
}

// Encode is the inverse of Decode, for a value that was JSON before.
func Encode(value any) json.RawMessage {
	text, _ := textfile.EncodeJSON(value, "", "")
	return json.RawMessage(strings.TrimSpace(text))
}

func plainNumbers(value any) any {
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		fraction, _ := value.Float64()
		return fraction
	case []any:
		for i := range value {
			value[i] = plainNumbers(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = plainNumbers(value[key])
		}
	}
	return value
}

func applyJSON(text string, changes Settings) (string, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}"
	}
	top, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return "", err
	}
	for _, change := range changes {
		if err := changeJSON(&top, change); err != nil {
			return "", err
		}
	}
	if !top.IsStandard() {
		top.Format()
		return top.String(), nil
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, bytes.TrimSpace(top.Pack()), "", "  ")
	return indented.String() + "\n", err
}

// changeJSON makes the tables that lead to a new key, in place of any other value.
func changeJSON(at *hujson.Value, change Setting) error {
	for i, name := range change.Key {
		table, isTable := at.Value.(*hujson.Object)
		if !isTable {
			table = &hujson.Object{}
		}
		index := slices.IndexFunc(table.Members, func(member hujson.ObjectMember) bool {
			literal, _ := member.Name.Value.(hujson.Literal)
			return literal.String() == name
		})
		switch {
		case change.Value == nil && index < 0:
			return nil
		case change.Value == nil && i == len(change.Key)-1:
			removeMember(table, index)
			return nil
		case index < 0:
			index = len(table.Members)
			added := hujson.ObjectMember{Name: hujson.Value{BeforeExtra: []byte("\n"), Value: hujson.String(name)}}
			// A comment after the last member stays with it.
			if bytes.ContainsRune(table.AfterExtra, '/') {
				added.Name.BeforeExtra, table.AfterExtra = table.AfterExtra, []byte("\n")
			}
			table.Members = append(table.Members, added)
		}
		at.Value = table
		at = &table.Members[index].Value
	}
	value, err := hujson.Parse(bytes.Clone(change.Value))
	at.Value = value.Value
	return err
}

// removeMember keeps the comments before a member, since one may end the line of the member above.
func removeMember(table *hujson.Object, index int) {
	comments := table.Members[index].Name.BeforeExtra
	table.Members = slices.Delete(table.Members, index, index+1)
	if !bytes.ContainsRune(comments, '/') {
		return
	}
	next := &table.AfterExtra
	if index < len(table.Members) {
		next = &table.Members[index].Name.BeforeExtra
	}
	*next = slices.Concat(comments, bytes.TrimLeft(*next, " \t\r\n"))
}
