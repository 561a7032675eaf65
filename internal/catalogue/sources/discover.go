package sources

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// A candidate is an entry as the source's tree lists it.
type candidate struct {
	kind compose.Kind
	// at is the entry's file, or its folder. The top of the source is "".
	name, at string
	files    []treeFile
	origin   *compose.Origin
	// manifest takes the place of a plugin's own, if it is set. note says what is changed on the way.
	manifest []byte
	note     string
}

// A survey walks one snapshot, and accounts for each of its files.
type survey struct {
	*tree
	source Source
	// personal says that the source is the user's own, and no repository's.
	personal bool
	// top is the folder that the source takes, or "." for all.
	top   string
	found []catalogue.Arrival
	// taken holds the files that went into an entry, and refused says why others didn't.
	taken   map[string]bool
	refused []Left
}

func (s *snapshot) survey(ctx context.Context, source Source) (*survey, error) {
	t, err := s.tree(ctx, source)
	top := strings.TrimSuffix(path.Clean(source.Path), "/"+compose.SkillFile)
	return &survey{tree: t, source: source, top: top, taken: map[string]bool{}}, err
}

// inside reports whether a file is at dir or below it.
func inside(dir, file string) bool {
	return dir == "." || dir == "" || strings.HasPrefix(file+"/", dir+"/")
}

// findEntries takes the source's plugins whole, and then the entries that are in none.
func (s *survey) findEntries(ctx context.Context) error {
	loose := s.candidates()
	plugins, err := s.plugins(ctx, loose)
	if err != nil {
		return err
	}
	// A plugin can't hold rules, so those in its folder are still entries of their own.
	loose = slices.DeleteFunc(loose, func(c candidate) bool {
		holdsIt := func(plugin candidate) bool { return inside(plugin.at, c.at) }
		return c.kind != compose.Rules && slices.ContainsFunc(plugins, holdsIt)
	})
	all := slices.Concat(plugins, loose)
	slices.SortStableFunc(all, func(a, b candidate) int { return a.rank() - b.rank() })
	all = s.withoutFaults(all)
	if err := s.load(ctx, all); err != nil {
		return err
	}
	owners := map[string]string{}
	for _, c := range all {
		arrivals, err := s.arrivals(ctx, c)
		if err != nil {
			s.refuse(c.at, err.Error())
		}
		for _, a := range arrivals {
			key := string(a.Kind) + "/" + strings.ToLower(a.Name)
			if bad := compose.CheckOwnName(a.Kind, a.Name); bad != nil {
				s.refuse(a.From, bad.Error())
			} else if earlier, isTaken := owners[key]; isTaken {
				s.refuse(a.From, earlier+" has the same name")
			} else {
				owners[key] = a.From
				s.take(a, c.files)
			}
		}
	}
	slices.SortFunc(s.found, func(a, b catalogue.Arrival) int {
		return cmp.Or(slices.Index(sharedKinds(), a.Kind)-slices.Index(sharedKinds(), b.Kind),
			strings.Compare(a.Name, b.Name))
	})
	return nil
}

func (s *survey) take(a catalogue.Arrival, files []treeFile) {
	s.found, s.taken[a.From] = append(s.found, a), true
	for _, file := range files {
		s.taken[file.path] = true
	}
}

func (s *survey) withoutFaults(all []candidate) []candidate {
	return slices.DeleteFunc(all, func(c candidate) bool {
		fault := c.fault()
		if fault != "" {
			s.refuse(c.at, fault)
		}
		return fault != ""
	})
}

// arrivals makes the entries of a candidate whose files are loaded.
func (s *survey) arrivals(ctx context.Context, c candidate) ([]catalogue.Arrival, error) {
	a := catalogue.Arrival{Item: s.item(c), From: cmp.Or(c.at, "."), Note: c.note}
	raw := a.Files[""].Bytes
	switch c.kind {
	case compose.Rules:
		return catalogue.Rules(c.name, c.at, raw, func(from, include string) (string, []byte, bool) {
			file := path.Join(path.Dir(from), include)
			content, err := s.read(ctx, file)
			return file, content, err == nil && content != nil
		})
	case compose.Subagents:
		a.Name = catalogue.DeclaredName(raw, c.name)
	}
	if c.kind != compose.Plugins && usesPluginRoot(a.Item) {
		a.Note = "it runs files of the plugin that it is from; add that whole to have them"
	}
	return []catalogue.Arrival{a}, nil
}

func (s *survey) item(c candidate) catalogue.Item {
	item := catalogue.Item{Kind: c.kind, Name: c.name, Origin: c.origin, Files: map[string]catalogue.Content{}}
	for _, file := range c.files {
		name := strings.Trim(strings.TrimPrefix(file.path+"/", c.at+"/"), "/")
		item.Files[name] = catalogue.Content{
			Bytes:      s.contents[file.id],
			Executable: file.mode == "100755" && c.kind.IsFolder(),
		}
	}
	if c.manifest != nil {
		item.SetManifest(c.manifest)
	}
	return item
}

// rank decides between two of one name. The one nearer the top wins, and a skill wins over a rule that becomes one.
func (c candidate) rank() int {
	rank := 2 * strings.Count(c.at, "/")
	if c.kind == compose.Rules {
		rank++
	}
	return rank
}

// fault says why the candidate can't go into a catalogue, or nothing.
func (c candidate) fault() string {
	for _, file := range c.files {
		switch {
		case !file.isRegular():
			return file.path + " is a link or a submodule, and could lead anywhere"
		case !fs.ValidPath(file.path) || slices.Contains(strings.Split(strings.ToLower(file.path), "/"), ".git"):
			return file.path + " is not a safe path"
		case !c.kind.IsFolder() && file.size > textfile.MaxSize:
			return "it is larger than the limit of 1 MiB"
		}
	}
	return ""
}
