package importer

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// maxFolders bounds the search below a folder, and with it a link that leads back up.
const maxFolders = 8

func (r *reader) readFiles() {
	r.readInstructions()
	for _, kind := range compose.Kinds() {
		for _, name := range r.Files[kind] {
			if strings.HasSuffix(name, ".md") {
				r.readOwnRules(name)
			} else {
				r.readFolder(kind, r.place(name), "")
			}
		}
	}
}

// readFolder names an entry in a subfolder after both: git/commit.md is git-commit.
// below is the folder's path from that of its kind.
func (r *reader) readFolder(kind compose.Kind, dir, below string) {
	entries, _ := os.ReadDir(dir) // most of a layout's folders are absent
	if len(entries) > textfile.MaxEntries {
		r.add(Found{Kind: kind, Name: filepath.Base(dir), From: r.Home.Label(dir)},
			errors.New("more than the limit of 10,000 entries"))
		return
	}
	r.opened = append(r.opened, dir)
	for _, entry := range entries {
		file, place := filepath.Join(dir, entry.Name()), path.Join(below, entry.Name())
		f := Found{Kind: kind, Name: entry.Name(), From: r.Home.Label(file)}
		info, err := os.Stat(file)
		_, noSkill := os.Lstat(filepath.Join(file, compose.SkillFile))
		stem, isMarkdown := compose.RuleName(strings.ReplaceAll(place, "/", "-"))
		switch {
		case textfile.Litter(entry.Name()) || strings.EqualFold(entry.Name(), "README.md"):
		case err != nil:
			r.add(f, errors.New("it is a link to nothing"))
		case kind == compose.Skills && noSkill == nil:
			f.item, err = catalogue.Load(kind, f.Name, file, f.From)
			r.add(f, err)
		case info.IsDir() && strings.Count(place, "/") < maxFolders && entry.Name() != "node_modules":
			r.readFolder(kind, file, place)
		case kind == compose.Rules && isMarkdown:
			r.readRules(stem, file)
		case (kind == compose.Commands || kind == compose.Subagents) && among(path.Ext(place), ".md .toml"):
			r.readDocument(kind, file, place)
		}
	}
}

// readText returns a file's bytes and its clean text. One with nothing in it is accounted for here.
func (r *reader) readText(f Found, file string) (raw []byte, text string, ok bool) {
	raw, err := textfile.ReadRaw(file, f.From)
	if err == nil {
		text, err = textfile.Decode(raw, f.From)
	}
	switch {
	case err != nil:
		r.add(f, err)
	case strings.TrimSpace(text) == "":
		r.leave(file, "it is empty")
	default:
		return raw, text, true
	}
	return nil, "", false
}

func (r *reader) readDocument(kind compose.Kind, file, place string) {
	stem := strings.TrimSuffix(strings.TrimSuffix(place, path.Ext(place)), r.Documents.Suffix)
	name := strings.ReplaceAll(stem, "/", "-")
	f := Found{Kind: kind, Name: name, From: r.Home.Label(file)}
	raw, text, ok := r.readText(f, file)
	switch {
	case !ok:
	case !r.Verbatim:
		d, err := r.parseDocument(text, f.From)
		d.place, d.original = place, asWritten(raw, text)
		if err == nil {
			err = r.translate(&f, d)
		}
		r.add(f, err)
	case path.Ext(place) == ".md":
		if kind == compose.Subagents {
			f.Name = catalogue.DeclaredName(raw, name)
		}
		f.item = catalogue.Document(kind, f.Name, string(raw))
		f.item.Origin = &compose.Origin{Harness: r.adapter.Name, Path: place}
		r.add(f, nil)
	}
}

// asWritten is the file itself, unless it is in an encoding that no harness reads.
func asWritten(raw []byte, text string) string {
	if utf8.Valid(raw) {
		return string(raw)
	}
	return text
}
