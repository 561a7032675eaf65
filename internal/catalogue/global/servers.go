package global

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A serverList records the servers that omh has put into an editor's own JSON file. The editor and the user
// write there too, so only those entries change, and only while they are as omh wrote them.
type serverList struct {
	Path string `json:"path"`
	Key  string `json:"key"`
	// Made says that there was no such file.
	Made bool `json:"made,omitempty"`
	// Written leads from a server's name to the hashes of what omh may have written for it.
	Written map[string][]string `json:"written"`
}

// servers leads from a name to that server's JSON.
type servers map[string]json.RawMessage

// serversIn reads the servers under key, in JSON that may have comments.
func serversIn(text, key, label string) (servers, error) {
	doc, err := textfile.ParseJSON(text, label)
	if err != nil {
		return nil, err
	}
	var top map[string]json.RawMessage
	var found servers
	if err := doc.Decode(&top); err != nil {
		return nil, err
	}
	if top == nil || top[key] != nil && json.Unmarshal(top[key], &found) != nil {
		return nil, notice.Errorf("%s is not a table of servers", key).At(label, doc.Line(key)).Hinting("correct it")
	}
	return found, nil
}

// digest is the same for every spelling of one value, since editors format the file when they save it.
func digest(value json.RawMessage) string {
	var decoded any
	_ = json.Unmarshal(value, &decoded) // it is a part of a valid file
	canonical, _ := json.Marshal(decoded)
	return hash(canonical)
}

// A patchStep is one operation of a JSON Patch.
type patchStep struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

// plan returns the steps from what the file has to what is wanted, and the wanted names that are the user's.
func (l *serverList) plan(have, wanted servers) (steps []patchStep, taken []string) {
	escape := strings.NewReplacer("~", "~0", "/", "~1").Replace
	table := "/" + escape(l.Key)
	if have == nil && len(wanted) > 0 {
		steps = append(steps, patchStep{"add", table, json.RawMessage("{}")})
	}
	for _, name := range slices.Sorted(maps.Keys(have)) {
		if wanted[name] == nil && slices.Contains(l.Written[name], digest(have[name])) {
			steps = append(steps, patchStep{Op: "remove", Path: table + "/" + escape(name)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		switch {
		case have[name] != nil && digest(have[name]) == digest(wanted[name]):
		case have[name] != nil && !slices.Contains(l.Written[name], digest(have[name])):
			taken = append(taken, name)
		default:
			steps = append(steps, patchStep{"add", table + "/" + escape(name), wanted[name]})
			l.Written[name] = append(l.Written[name], digest(wanted[name]))
		}
	}
	return steps, taken
}

// setServers makes omh's servers in the list's file those that are wanted.
func (c *changer) setServers(list *serverList, wanted servers) error {
	label := c.home.Label(list.Path)
	text, err := textfile.Read(list.Path, label)
	absent := errors.Is(err, fs.ErrNotExist)
	if err != nil && !absent {
		return err
	}
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	have, err := serversIn(text, list.Key, label)
	if err != nil {
		return err
	}
	steps, taken := list.plan(have, wanted)
	for _, name := range taken {
		c.noteTaken(list.Path, "the server "+name)
	}
	if steps == nil {
		return nil
	}
	if text, err = patched(text, steps); err != nil {
		return fmt.Errorf("change %s: %w", label, err)
	}
	list.Made = list.Made || absent
	c.state.Made = append(c.state.Made, missingFolders(filepath.Dir(list.Path))...)
	if err := c.saveState(); err != nil {
		return err
	}
	if list.Made && strings.Join(strings.Fields(text), "") == `{"`+list.Key+`":{}}` {
		return c.do(Change{Action: Remove, Path: list.Path}, func() error { return os.Remove(list.Path) })
	}
	return c.do(Change{Action: Update, Path: list.Path}, func() error { return replaceContent(list.Path, text) })
}

// patched keeps the file's comments and order. Plain JSON stays plain, since an editor may take nothing else.
func patched(text string, steps []patchStep) (string, error) {
	doc, err := hujson.Parse([]byte(text))
	if err != nil {
		return "", err
	}
	plain := doc.IsStandard()
	patch, err := json.Marshal(steps)
	if err != nil {
		return "", err
	}
	if err := doc.Patch(patch); err != nil {
		return "", err
	}
	if !plain {
		return string(doc.Pack()), nil
	}
	doc.Standardize()
	var indented bytes.Buffer
	err = json.Indent(&indented, bytes.TrimSpace(doc.Pack()), "", "  ")
	return indented.String() + "\n", err
}

// replaceContent writes through a link, which often leads into dotfiles, and keeps the file's mode.
func replaceContent(path, text string) error {
	return atomicfile.Write(resolve(path), []byte(text), 0o600)
}

// serversAt returns the record of a file, adding one if need be.
func (s *state) serversAt(path, key string) *serverList {
	at := slices.IndexFunc(s.Servers, func(l serverList) bool { return l.Path == path })
	if at < 0 {
		at, s.Servers = len(s.Servers), append(s.Servers, serverList{Path: path, Key: key})
	}
	if s.Servers[at].Written == nil {
		s.Servers[at].Written = map[string][]string{}
	}
	return &s.Servers[at]
}
