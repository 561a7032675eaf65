package importer

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
)

// readProjectServers reads the servers that a file keeps for single projects. The catalogue is for all
// repositories, so it takes only those of the one that the user is in, and names the others.
func (r *reader) readProjectServers(file string) {
	if r.Servers.Projects == "" {
		return
	}
	before := len(r.found)
	projects, label := r.section(compose.MCP, file, r.Servers.Projects)
	r.found = r.found[:before] // a file that can't be read has been named already
	for _, dir := range slices.Sorted(maps.Keys(projects)) {
		var project, servers table
		if json.Unmarshal(projects[dir], &project) != nil || json.Unmarshal(project[r.Servers.Key], &servers) != nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			f, err := r.readServer(name, label, servers[name])
			if err == nil && !r.isHere(dir) {
				err = fmt.Errorf("it is only for %s; run git omh import there to take it", r.Home.Label(dir))
			}
			f.Note = strings.TrimSuffix("it was only for this project, and now every repository gets it "+
				"unless its [use] leaves it out; "+f.Note, "; ")
			r.add(f, err)
		}
	}
}

// isHere reports whether dir is the user's checkout, or a folder in it.
func (r *reader) isHere(dir string) bool {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil || r.Checkout == "" {
		return false
	}
	below, err := filepath.Rel(r.Checkout, resolved)
	return err == nil && filepath.IsLocal(below)
}
