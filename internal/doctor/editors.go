package doctor

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// Editor checks that an editor which is given omh's server is also told to use it. It only reads files:
// those in the user's home, and those in the project, unless that is "". set says that the editor has the server.
func (d Doctor) Editor(editor *adapters.Adapter, project string) (check Check, set bool) {
	check.Name = editor.Title
	places := d.editorPlaces(editor, project)
	var holder string
	for _, file := range places.servers {
		has, err := startsOmh(file, editor.MCP.Key, d.Home.Label(file))
		if err != nil {
			check.Status, check.Detail, check.Fix = NotTried, oneLine(err), "correct the file"
			return check, true
		}
		if has {
			holder = cmp.Or(holder, d.Home.Label(file))
		}
	}
	fix := "git omh eject " + editor.Name + " . for this project, or git omh global apply for all"
	switch {
	case holder == "":
		check.Status, check.Detail, check.Fix = NotTried, "it doesn't have omh's server", fix
	case !slices.ContainsFunc(places.rules, ruleFile.tellsOfServer):
		check.Status, check.Fix = Failed, fix
		check.Detail = holder + " has omh's server, and no always-on rule tells the agent to use it"
	default:
		check.Status = Unproved
		check.Detail = "it has omh's server and its rule; the tier is " + adapters.EditorTier
	}
	return check, holder != ""
}

// editorPlaces are the files that an editor reads servers and rules from.
type editorPlaces struct {
	servers []string
	rules   []ruleFile
}

// A ruleFile applies to every request if its front matter has each line of always.
type ruleFile struct{ path, always string }

func (d Doctor) editorPlaces(editor *adapters.Adapter, project string) (places editorPlaces) {
	if project != "" {
		below := func(path string) string { return filepath.Join(project, strings.TrimPrefix(path, "~/")) }
		places.servers = append(places.servers, below(editor.MCP.Path))
		for _, name := range editor.Rules.Reads {
			places.rules = append(places.rules, ruleFile{path: below(name)})
		}
		files, _ := os.ReadDir(below(editor.Rules.Path)) // most projects have none
		for _, file := range files {
			if filepath.Ext(file.Name()) == editor.Rules.FileExtension() {
				path := filepath.Join(below(editor.Rules.Path), file.Name())
				places.rules = append(places.rules, ruleFile{path, editor.Rules.Front.Always})
			}
		}
	}
	if global := editor.Global; global != nil {
		always, _ := textfile.SplitFrontMatter(global.Header)
		places.rules = append(places.rules, ruleFile{global.Locate(d.Home, global.Rules), always})
		if global.Servers != "" {
			places.servers = append(places.servers, global.Locate(d.Home, global.Servers))
		}
	}
	return places
}

// tellsOfServer takes the rule in the user's own words too, as long as it names the server and its tool.
func (f ruleFile) tellsOfServer() bool {
	text, _ := textfile.Read(f.path, f.path) // a file that can't be read tells nothing
	front, body := textfile.SplitFrontMatter(text)
	squeeze := strings.NewReplacer(" ", "", "\t", "", `"`, "", "'", "").Replace
	for line := range strings.Lines(f.always) {
		if !slices.Contains(strings.Fields(squeeze(front)), strings.TrimSpace(squeeze(line))) {
			return false
		}
	}
	for line := range strings.Lines(body) {
		if strings.Contains(line, base.EditorServer) && strings.Contains(squeeze(strings.ReplaceAll(line, "`", "")), "runtool") {
			return true
		}
	}
	return false
}

// startsOmh reports whether a file of servers has one that is git omh mcp, under any name.
func startsOmh(file, key, label string) (bool, error) {
	text, err := textfile.Read(file, label)
	if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(text) == "" {
		return false, nil
	} else if err != nil {
		return false, err
	}
	doc, err := textfile.ParseJSON(text, label)
	if err != nil {
		return false, err
	}
	var top map[string]json.RawMessage
	if err := doc.Decode(&top); err != nil {
		return false, err
	}
	var servers map[string]struct {
		Command  string
		Args     []string
		Disabled bool
	}
	_ = json.Unmarshal(top[key], &servers) // an entry of another shape is left empty, and is not omh's
	for _, server := range servers {
		line := strings.Join(append([]string{server.Command}, server.Args...), " ")
		if !server.Disabled && strings.Contains(line+" ", "omh mcp ") {
			return true, nil
		}
	}
	return false, nil
}
