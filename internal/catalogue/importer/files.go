package importer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// maxFolders bounds the search below a folder, and with it a link that leads back up.
const maxFolders = 8

func (r *reader) readFiles() {
	for _, kind := range compose.Kinds() {
		for _, name := range r.Files[kind] {
			// A harness's one file of rules is named for the harness: CLAUDE.md is claude,
			// AGENTS.override.md codex-override.
			parts := strings.Split(name, ".")
			path := r.place(name)
			if strings.HasSuffix(name, ".md") {
				r.readFile(kind, strings.Join(append([]string{r.adapter.Name}, parts[1:len(parts)-1]...), "-"), path)
			} else {
				r.readFolder(kind, path, nil)
			}
		}
	}
}

// readFolder names an entry in a subfolder after both: git/commit.md is git-commit.
func (r *reader) readFolder(kind compose.Kind, dir string, above []string) {
	entries, _ := os.ReadDir(dir) // most of a layout's folders are absent
	if len(entries) > textfile.MaxEntries {
		r.add(Found{Kind: kind, Name: filepath.Base(dir), From: r.Home.Label(dir)},
			errors.New("more than the limit of 10,000 entries"))
		return
	}
	for _, entry := range entries {
		path, extension := filepath.Join(dir, entry.Name()), filepath.Ext(entry.Name())
		info, err := os.Stat(path)
		_, noSkill := os.Lstat(filepath.Join(path, "SKILL.md"))
		switch {
		case textfile.Litter(entry.Name()) || strings.EqualFold(entry.Name(), "README.md"):
		case err != nil:
			r.add(Found{Kind: kind, Name: entry.Name(), From: r.Home.Label(path)},
				errors.New("it is a link to nothing"))
		case kind == compose.Skills && noSkill == nil:
			item, err := catalogue.Load(kind, entry.Name(), path, r.Home.Label(path))
			r.add(Found{Kind: kind, Name: entry.Name(), From: r.Home.Label(path), item: item}, err)
		case info.IsDir() && len(above) < maxFolders && entry.Name() != "node_modules":
			r.readFolder(kind, path, append(slices.Clone(above), entry.Name()))
		case kind != compose.Skills && (extension == ".md" || extension == ".toml"):
			r.readFile(kind,
				strings.Join(append(slices.Clone(above), strings.TrimSuffix(entry.Name(), extension)), "-"), path)
		}
	}
}

func (r *reader) readFile(kind compose.Kind, name, path string) {
	f := Found{Kind: kind, Name: name, From: r.Home.Label(path)}
	raw, err := textfile.ReadRaw(path, f.From)
	var text string
	if err == nil {
		text, err = textfile.Decode(raw, f.From)
	}
	f.item = catalogue.Document(kind, name, string(raw))
	switch {
	case err != nil:
	case strings.TrimSpace(text) == "":
		return
	case kind == compose.Rules:
		f.Note, err = judgeRule(text)
	case !r.Verbatim:
		var d document
		if d, err = r.parseDocument(text, f.From); err == nil {
			err = r.translate(&f, d)
		}
	}
	r.add(f, err)
}

var (
	// included matches a line's @path, which the harness replaces with that file.
	included   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(?:^|\s)(@[\w~./-]*\.md)\b`) })
	pathScoped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(paths|globs):`) })
)

// judgeRule says what a rule loses in the catalogue.
func judgeRule(text string) (note string, err error) {
	if strings.Contains("\n"+text, "\n"+compose.MarkerPrefix) {
		return "", errors.New("omh wrote it, from rules that it has already")
	}
	var notes []string
	front, body := textfile.SplitFrontMatter(text)
	if pathScoped().MatchString(front) {
		notes = append(notes, "it applies to every file now, and not only to its paths")
	}
	if match := included().FindStringSubmatch(body); match != nil {
		notes = append(notes, fmt.Sprintf("%s is not followed, so make that file a rule too", match[1]))
	}
	return strings.Join(notes, "; "), nil
}
