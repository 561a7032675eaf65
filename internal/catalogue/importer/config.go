package importer

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A table is an object of a harness's configuration, whose shape is the harness's own.
type table = map[string]json.RawMessage

// maxState allows for a harness that keeps its history in the file that lists its servers.
const maxState = 64 << 20

// section returns the table under key in one of the layout's files, and the file's label.
// A file that can't be read is refused as a whole.
func (r *reader) section(kind compose.Kind, file, key string) (section table, label string) {
	whole, label, err := r.readTable(file)
	if err == nil && whole[key] != nil && json.Unmarshal(whole[key], &section) != nil {
		err = errors.New(key + " is not a table")
	}
	if err != nil {
		r.add(Found{Kind: kind, Name: filepath.Base(file), From: label}, err)
	}
	return section, label
}

// readTable returns the whole of one of the layout's files, and its label.
func (r *reader) readTable(file string) (whole table, label string, err error) {
	var text string
	label = file
	if r.Top != "" {
		text, err = compose.OnDisk(r.Top).Read(file)
	} else {
		label, r.consulted = r.Home.Label(r.place(file)), append(r.consulted, r.place(file))
		text, err = readLarge(r.place(file), label)
	}
	if err == nil {
		whole, err = parseTable(text, label)
	}
	return whole, label, err
}

func readLarge(path, label string) (string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxState {
		return textfile.Read(path, label)
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return textfile.Decode(raw, label)
}

// parseTable reads JSON or TOML, by the file's extension.
func parseTable(text, label string) (parsed table, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	if filepath.Ext(label) != ".toml" {
		doc, err := textfile.ParseJSON(text, label)
		if err == nil {
			err = doc.Decode(&parsed)
		}
		return parsed, err
	}
	if err := textfile.CheckDepth(text, label, "#"); err != nil {
		return nil, err
	}
	var document map[string]any
	if err := toml.Unmarshal([]byte(text), &document); err != nil {
		return nil, textfile.TOMLError(err, label)
	}
	return asTable(document, label)
}

func asTable(document map[string]any, label string) (converted table, err error) {
	encoded, err := json.Marshal(document)
	if err != nil {
		return nil, notice.Errorf("%w", err).At(label, 0)
	}
	return converted, json.Unmarshal(encoded, &converted)
}

// plain returns a string, number or switch as it would be typed.
func plain(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
