package importer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/tool"
)

// Scripts is the kind of a folder of scripts that a hook or a setting runs.
const Scripts compose.Kind = compose.ScriptsDir

// A script is a program in the user's home that a command runs.
type script struct {
	file, text string
	// root is what is carried along for it: its folder, or the file alone. name is the catalogue's name for that.
	root, name string
}

// path is the script's place below $OMH_SCRIPTS.
func (s script) path() string {
	if s.root == s.file {
		return path.Join(s.name, filepath.Base(s.file))
	}
	return s.name + strings.TrimPrefix(s.file, s.root)
}

// carry returns a shell command with the catalogue's paths in place of those of the user's scripts.
// A command that is not valid shell comes back as it is.
func (r *reader) carry(text string) (string, []script) {
	if r.Top != "" || tooDeep(text) {
		return text, nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return text, nil
	}
	type edit struct {
		word *syntax.Word
		text string
	}
	var edits []edit
	var scripts []script
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			return false
		case *syntax.Word:
			if s, found := r.findScript(spell(node)); found {
				edits = append(edits, edit{node, `"$` + hooks.ScriptsVariable + "/" + s.path() + `"`})
				scripts = append(scripts, s)
				return false
			}
			// The command of sh -c is one quoted word.
			if quoted, ok := node.Parts[0].(*syntax.SglQuoted); ok && len(node.Parts) == 1 && !quoted.Dollar {
				if inner, more := r.carry(quoted.Value); more != nil {
					edits = append(edits, edit{node, hooks.Quote(inner)})
					scripts = append(scripts, more...)
				}
			}
		}
		return true
	})
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(b.word.Pos().Offset(), a.word.Pos().Offset()) })
	for _, e := range edits {
		text = text[:e.word.Pos().Offset()] + e.text + text[e.word.End().Offset():]
	}
	return text, scripts
}

// findScript takes only a program's text. Any other file of the user's, such as a key, stays where it is.
func (r *reader) findScript(word string) (s script, found bool) {
	for _, prefix := range []string{"$HOME/", "${HOME}/"} {
		if rest, cut := strings.CutPrefix(word, prefix); cut {
			word = "~/" + rest
		}
	}
	s.file = filepath.Clean(r.Home.Expand(word))
	own := filepath.Clean(r.place(""))
	if r.Home.User == "" || !below(r.Home.User, s.file) && !below(own, s.file) {
		return s, false
	}
	text, err := textfile.Read(s.file, word)
	if err != nil || compose.Interpreter(text) == "" && !among(path.Ext(word), scriptExtensions) {
		return s, false
	}
	s.text, s.root = text, s.file
	if dir := filepath.Dir(s.file); below(own, dir) {
		s.root = dir
	}
	for dir := filepath.Dir(s.file); below(r.Home.User, dir) || below(own, dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "hooks" {
			s.root = dir
		}
	}
	place := strings.TrimPrefix(s.root, r.Home.User)
	if below(own, s.root) {
		place = r.adapter.Name + strings.TrimPrefix(s.root, own)
	}
	s.name = strings.Join(strings.FieldsFunc(place, func(c rune) bool { return !isWordLetter(c) }), "-")
	// A launch finds the script by its path in the command.
	named := hooks.ScriptsIn("$" + hooks.ScriptsVariable + "/" + s.path())
	return s, slices.Equal(named, []string{s.path()})
}

func below(dir, file string) bool { return strings.HasPrefix(file, dir+"/") }

func isWordLetter(c rune) bool {
	return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// addScripts records what the scripts need carried along. It fails if one of them can't be.
func (r *reader) addScripts(scripts []script) error {
	var folders []Found
	for _, s := range scripts {
		if secrets := redact.Find(s.text); len(secrets) > 0 {
			return fmt.Errorf("%s holds a secret, which the agent could read",
				notice.Place(r.Home.Label(s.file), secrets[0].Line))
		}
		same := func(f Found) bool { return f.Kind == Scripts && f.Name == s.name }
		if slices.ContainsFunc(r.found, same) || slices.ContainsFunc(folders, same) {
			continue
		}
		f, err := r.readScripts(s)
		if err != nil {
			return err
		}
		folders = append(folders, f)
	}
	for _, f := range folders {
		r.add(f, nil)
	}
	return nil
}

func (r *reader) readScripts(s script) (Found, error) {
	f := Found{Kind: Scripts, Name: s.name, From: r.Home.Label(s.root)}
	files, err := catalogue.ReadFolder(s.root, f.From)
	if err != nil {
		return f, err
	}
	if s.root == s.file {
		files = map[string]catalogue.Content{filepath.Base(s.file): files[""]}
	}
	var withheld []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		base, parts := filepath.Base(name), strings.Split(name, "/")
		switch {
		case slices.Contains(parts, "__pycache__") || base == ".DS_Store":
			delete(files, name)
		case slices.Contains(parts, "node_modules"):
		case strings.HasPrefix(base, ".env") || among(path.Ext(base), ".log .jsonl") ||
			len(redact.Find(string(files[name].Bytes))) > 0:
			withheld = append(withheld, name)
			delete(files, name)
		}
	}
	if withheld != nil {
		f.Note = "without " + notice.Some(withheld, 5) + ", since logs and secrets stay out of the pod"
	}
	f.put = putFolder(catalogue.Folder{Path: filepath.Join(r.Home.Dir, compose.ScriptsDir, s.name), Files: files})
	return f, nil
}

// putFolder adds the files that the catalogue lacks, and overwrites none.
func putFolder(folder catalogue.Folder) putter {
	return func(_ context.Context, f *Found, dryRun bool) error {
		absent, different := folder.Compare()
		switch {
		case absent == nil && different == nil:
			f.Outcome, f.Note = Present, ""
		case absent == nil:
			f.Outcome = Kept
		}
		if different != nil {
			f.Note = "you have another " + cmp.Or(notice.Some(different, 5), "of that name")
		}
		if dryRun {
			return nil
		}
		return folder.Add(absent)
	}
}

// scriptNotes says what may keep the scripts from working in a pod. A launch installs
// an interpreter unasked only for a hook that the harnesses share.
func (r *reader) scriptNotes(body string, scripts []script, shared bool) (notes []string) {
	hook := hooks.Hook{Action: hooks.Script, Body: body}
	for _, s := range scripts {
		if program := compose.Interpreter(s.text); program != "" {
			hook.Interpreters = append(hook.Interpreters, program)
		}
		for _, mark := range []string{"~/.", "$HOME/", "${HOME}/", r.Home.User + "/", ".home()", "homedir()"} {
			if strings.Contains(s.text, mark) {
				notes = append(notes, filepath.Base(s.file)+" uses your home, and a pod has a home of its own")
				break
			}
		}
	}
	for _, program := range hook.Programs() {
		switch name := toolOf(program); {
		case name == "" || catalogue.InImage(program, r.Packages):
		case shared && slices.Contains(hook.Interpreters, program) && tool.Interpreting(program) != nil:
			notes = append(notes, fmt.Sprintf("it runs %s, which the next launch installs", program))
		default:
			notes = append(notes, fmt.Sprintf("it runs %s, so the tools setting needs %s", program, name))
		}
	}
	return notes
}

// toolOf names the tool that has an interpreter.
func toolOf(program string) string {
	return map[string]string{
		"python": "python", "python3": "python", "uv": "uv", "uvx": "uv", "node": "node", "npx": "node",
		"bun": "bun", "bunx": "bun", "deno": "deno", "ruby": "ruby",
	}[program]
}
