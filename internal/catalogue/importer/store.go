package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// A Store is where entries go: the catalogue, or a repository's hooks if Top is set.
type Store struct {
	Home home.Home
	Top  string
	// RepoFile returns a file of that repository, for writing.
	RepoFile func(name string) textfile.File
	// Held are the entries that are there already.
	Held   []compose.Entry
	DryRun bool
}

// Put stores each entry whose name is free, and settles every outcome. It overwrites nothing.
func (s Store) Put(ctx context.Context, found []Found) error {
	if !s.DryRun && len(found) > 0 {
		unlock, err := catalogue.Lock(ctx, s.Home)
		if err != nil {
			return err
		}
		defer unlock()
	}
	t := taken{hashes: map[string]string{}, rules: map[string]string{}}
	for _, entry := range s.Held {
		if entry.Kind == compose.Rules && entry.Tier == compose.FromCatalogue {
			t.rules[catalogue.Held(s.Home, entry.Kind, entry.Name)] = entry.Name
		}
	}
	var err error
	if t.servers, err = compose.ReadServers(s.Home); err != nil {
		return err
	} else if t.servers == nil {
		t.servers = map[string]compose.Server{}
	}
	for i := range found {
		f := &found[i]
		switch {
		case f.Outcome != Imported:
		case f.put != nil:
			err = f.put(ctx, f, s.DryRun)
		case s.settle(f, t) && !s.DryRun:
			err = s.write(ctx, f)
		case f.Outcome == Present && !s.DryRun && f.Note == "" && f.item.Origin != nil:
			err = s.supplyOrigin(f)
		}
		if err != nil {
			return fmt.Errorf("import the %s %s: %w", f.Kind.Noun(), f.Name, err)
		}
	}
	return nil
}

// taken is what the store holds, counting what this import has put there, so that a dry run reports the same.
type taken struct {
	servers map[string]compose.Server
	// hashes are by entry, and rules are names by hash.
	hashes, rules map[string]string
}

// settle decides f's outcome, and reports whether it is to be written. Several harnesses may hold
// the same entry, so each one that is accepted is added to t, and later ones are compared with it.
func (s Store) settle(f *Found, t taken) bool {
	var same, occupied bool
	key, hash := f.Kind.File(f.Name), f.item.Hash()
	if f.Kind == compose.MCP {
		var held compose.Server
		held, occupied = t.servers[f.Name]
		same = occupied && held.Same(f.server)
	} else {
		if t.hashes[key] == "" {
			t.hashes[key] = s.held(f)
		}
		same, occupied = t.hashes[key] == hash, t.hashes[key] != ""
	}
	// People link one file of rules into every harness, and the model should get it once.
	twin := t.rules[hash]
	switch {
	case same && f.Kind == compose.MCP:
		f.Outcome = Present // it may be so only for want of the fields in its note
	case same:
		f.Outcome, f.Note = Present, ""
	case f.Kind == compose.Rules && twin != "":
		f.Outcome, f.Note = Present, "as the rule "+twin
	case occupied:
		f.Outcome, f.Note = Kept, "you have another of that name"
	case f.Kind == compose.MCP:
		t.servers[f.Name] = f.server
	case f.Kind == compose.Rules:
		t.rules[hash] = f.Name
		fallthrough
	default:
		t.hashes[key] = hash
	}
	return f.Outcome == Imported
}

// supplyOrigin is for an entry that was imported before omh kept origins.
func (s Store) supplyOrigin(f *Found) error {
	if _, err := os.Lstat(compose.OriginFile(s.Home, f.Kind, f.Name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return f.item.RecordOrigin(s.Home)
}

func (s Store) held(f *Found) string {
	if s.Top == "" {
		return catalogue.Held(s.Home, f.Kind, f.Name)
	}
	return catalogue.Held(home.Home{Dir: path.Join(s.Top, compose.RepoDir)}, f.Kind, f.Name)
}

func (s Store) write(ctx context.Context, f *Found) (err error) {
	switch {
	case s.Top != "":
		_, err = s.RepoFile(path.Join(compose.RepoDir, f.Kind.File(f.Name))).Create(ctx, string(f.item.Files[""].Bytes))
	case f.Kind == compose.MCP:
		_, err = catalogue.AddServer(ctx, s.Home, f.server)
	default:
		err = f.item.Install(s.Home)
	}
	return err
}
