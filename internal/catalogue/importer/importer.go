// Package importer reads a harness's native configuration into neutral entries.
// It only ever reads the source, and refuses by name what it can't translate faithfully.
package importer

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// An Outcome is what becomes of an entry.
type Outcome string

// The outcomes.
const (
	Imported Outcome = "imported"
	// Present is for an entry that is there already, and Kept for one whose name holds something else.
	Present Outcome = "present"
	Kept    Outcome = "kept"
	Refused Outcome = "refused"
	// Left is for a file or a key that holds no entry.
	Left Outcome = "left"
)

// A Found is one thing in a harness's configuration.
type Found struct {
	Harness string       `json:"harness"`
	Kind    compose.Kind `json:"kind"`
	Name    string       `json:"name"`
	From    string       `json:"from"`
	Outcome Outcome      `json:"outcome"`
	// Note is why it is refused or kept, or what the import changes about it.
	Note string `json:"note,omitempty"`

	item   catalogue.Item
	server compose.Server
	put    putter
}

// A putter stores what is neither an item nor a server, and settles its outcome.
type putter func(ctx context.Context, f *Found, dryRun bool) error

// Options say what is read, and how.
type Options struct {
	Home   home.Home
	Getenv func(string) string
	// Mounts are the folders that the user lends to every pod.
	Mounts []string
	// Top is a checkout whose native hooks are read, in place of the user's configuration.
	Top string
	// Checkout is the one that the user is in, if any.
	Checkout string
	// Packages are what the user adds to every pod's image.
	Packages []string
}

// Read returns what the harnesses' configuration holds.
func Read(o Options, harnesses []string) ([]Found, error) {
	found, notifiers := []Found{}, map[string]bool{}
	for _, name := range harnesses {
		layout, err := loadLayout(name)
		if err != nil {
			return nil, err
		}
		adapter, err := layout.adapter(o.Home, name)
		if err != nil {
			return nil, err
		}
		r := &reader{Options: o, layout: layout, adapter: adapter, notifiers: notifiers}
		if o.Top == "" {
			r.readFiles()
			r.readInline()
			r.readServers()
			r.readSettings()
			r.readPlugins()
			r.nameLists()
			r.keepOff()
		}
		r.readHooks()
		r.nameUnreadable()
		if o.Top == "" {
			r.leaveRest()
		}
		found = append(found, r.found...)
	}
	return found, nil
}

type reader struct {
	Options
	layout
	adapter *adapters.Adapter
	found   []Found
	// opened are the folders that were searched for entries, and consulted the files that were read for keys.
	opened, consulted []string
	// replacedRules is the setting that gives the harness's own file of rules another name, if one does.
	replacedRules string
	// notifiers are the ways to notify that this import has added, from any harness.
	notifiers map[string]bool
}

// place resolves one of the layout's paths.
func (r *reader) place(name string) string {
	if strings.HasPrefix(name, "~/") {
		return r.Home.Expand(name)
	}
	dir := r.adapter.Global.Dir
	if moved := r.Getenv(r.adapter.Global.DirEnv); moved != "" {
		dir = moved
	}
	placed, _ := filepath.Abs(filepath.Join(r.Home.Expand(dir), name)) // it fails only with no working directory
	return placed
}

// add records an entry, or its refusal if err is not nil. A file that is absent is no entry.
func (r *reader) add(f Found, err error) {
	if _, gone := os.Lstat(r.Home.Expand(f.From)); errors.Is(err, fs.ErrNotExist) && gone != nil {
		return
	}
	if bad := compose.CheckOwnName(f.Kind, f.Name); err == nil && bad != nil {
		err = bad
	}
	f.Harness, f.Outcome = r.adapter.Name, Imported
	if err != nil {
		if placed, ok := errors.AsType[*notice.Error](err); ok && placed.File == f.From {
			f.From, err = notice.Place(placed.File, placed.Line), placed.Err
		}
		f.Outcome, f.Note = Refused, err.Error()
	}
	f.Note = redact.Text(f.Note)
	r.found = append(r.found, f)
}

// nameUnreadable takes a glob that ends in a slash for folders only.
func (r *reader) nameUnreadable() {
	for _, u := range r.Unreadable {
		top, pattern := r.place(""), u.Glob
		if r.Top != "" {
			top, pattern = r.Top, u.InRepo
		}
		matches, _ := fs.Glob(os.DirFS(top), strings.TrimSuffix(pattern, "/"))
		for _, match := range matches {
			from := filepath.Join(top, match)
			if info, err := os.Stat(from); err != nil || strings.HasSuffix(pattern, "/") != info.IsDir() {
				continue
			}
			if r.Top != "" {
				from = match
			}
			name := strings.TrimSuffix(filepath.Base(match), filepath.Ext(match))
			r.add(Found{Kind: u.Kind, Name: name, From: r.Home.Label(from)}, errors.New(u.Reason))
		}
	}
}
