package importer

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// Files is the kind of a file or a folder that holds no entry.
const Files compose.Kind = "files"

const noHook = "it is no hook, and omh has no equivalent of it"

// A leftover is a known reason for leaving the files that match one of Names.
type leftover struct {
	Names  []string
	Reason string
}

var lineSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:\d+$`) })

// leave accounts for a file or a whole folder that is not taken.
func (r *reader) leave(file, reason string) {
	name := r.Home.Label(file)
	if below(r.place(""), file) {
		name = strings.TrimPrefix(file, r.place("")+"/")
	}
	r.found = append(r.found, Found{
		Harness: r.adapter.Name,
		Kind:    Files,
		Name:    name,
		From:    r.Home.Label(file),
		Outcome: Left,
		Note:    reason,
	})
}

// leaveRest walks what is there, and accounts for whatever nothing else has. It opens no file.
// A folder from which nothing was read stands for all that is in it.
func (r *reader) leaveRest() {
	top := r.place("")
	w := restWalk{reader: r, top: top, accounted: map[string]bool{}, open: map[string]bool{}}
	for _, file := range r.consulted {
		w.account(file)
	}
	for _, settings := range r.adapter.Settings {
		for _, file := range append([]string{settings.Name}, settings.From...) {
			w.account(r.place(file))
		}
	}
	for _, f := range r.found {
		w.account(r.Home.Expand(lineSuffix().ReplaceAllString(f.From, "")))
	}
	roots := []string{top}
	for _, dir := range r.opened {
		w.open[dir] = true
		if !slices.ContainsFunc(roots, func(root string) bool { return below(root, dir) }) {
			roots = append(roots, dir)
		}
	}
	for _, root := range roots {
		w.walk(root)
	}
}

type restWalk struct {
	*reader
	top string
	// open holds the folders that something was read from.
	accounted, open map[string]bool
}

func (w restWalk) account(file string) {
	if _, err := os.Lstat(file); err != nil {
		return
	}
	w.accounted[file] = true
	for dir := filepath.Dir(file); !w.open[dir]; dir = filepath.Dir(dir) {
		w.open[dir] = true
	}
}

func (w restWalk) walk(dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.leave(dir, "it can't be listed: "+errors.Unwrap(err).Error())
	}
	for _, entry := range entries {
		switch file := filepath.Join(dir, entry.Name()); {
		case w.accounted[file]:
		case w.open[file]:
			w.walk(file)
		default:
			w.leave(file, w.reason(strings.TrimPrefix(file, w.top+"/")))
		}
	}
}

func (w restWalk) reason(name string) string {
	for _, known := range w.Leftovers {
		for at := name; at != "." && at != "/"; at = path.Dir(at) {
			matches := func(pattern string) bool {
				matched, _ := path.Match(pattern, at)
				return matched
			}
			if slices.ContainsFunc(known.Names, matches) {
				return known.Reason
			}
		}
	}
	if textfile.Litter(path.Base(name)) {
		return "it is hidden, or a backup"
	}
	return "omh doesn't know what it is for"
}

// leaveBesideHooks names a key among the events that lists no hooks, and those of a group that omh doesn't know.
func (r *reader) leaveBesideHooks(event string, value json.RawMessage, label string) {
	var groups []table
	var keys []string
	if json.Unmarshal(value, &groups) != nil && r.moment(event) == "" {
		keys = []string{event}
	}
	for _, group := range groups {
		for _, key := range slices.Sorted(maps.Keys(group)) {
			if key != "matcher" && key != "hooks" {
				keys = append(keys, event+"."+key)
			}
		}
	}
	for _, key := range keys {
		r.leaveKey(r.Hooks.Key+"."+key, label, noHook)
	}
}

// leaveBesideEvents names the other keys of a file of hooks, unless it is one of settings, which are read too.
func (r *reader) leaveBesideEvents(file string) {
	holdsSettings := func(s adapters.SettingsFile) bool { return s.Name == path.Base(file) }
	if slices.ContainsFunc(r.adapter.Settings, holdsSettings) {
		return
	}
	whole, label, _ := r.readTable(file) // reading its hooks reports a fault
	for _, key := range slices.Sorted(maps.Keys(whole)) {
		if key != r.Hooks.Key {
			r.leaveKey(key, label, noHook)
		}
	}
}

func (r *reader) leaveKey(key, label, reason string) {
	r.found = append(r.found, Found{
		Harness: r.adapter.Name,
		Kind:    adapters.Settings,
		Name:    key,
		From:    label,
		Outcome: Left,
		Note:    reason,
	})
}
