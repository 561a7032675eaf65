package importer

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// wayToLend says how a server can run in a pod, if all that it lacks there is one script of the user's.
func (r *reader) wayToLend(server compose.Server) string {
	at := slices.IndexFunc(server.Args, func(arg string) bool { return catalogue.HostPath(r.Home, arg) != "" })
	if at < 0 {
		return ""
	}
	s, found := r.findScript(server.Args[at])
	if !found {
		return ""
	}
	dir := r.packageOf(s.file)
	server.Args = slices.Clone(server.Args)
	server.Args[at] = path.Join(paths.Lent, filepath.Base(dir), strings.TrimPrefix(s.file, dir))
	if catalogue.Obstacle(r.Home, server, r.Packages) != "" {
		return ""
	}
	words := slices.Concat(server.Args, slices.Collect(maps.Values(server.Env)))
	if catalogue.HoldsSecret(server) || strings.Contains(strings.Join(words, " "), "${") {
		return "a server with secrets gets no lent folder, so put it in a plugin, whose files it gets"
	}
	// A hidden folder in the home, such as the harness's own, may hold logins.
	if !below(r.Home.User, dir) || filepath.Dir(dir) == r.Home.User && strings.HasPrefix(filepath.Base(dir), ".") {
		return "move it to a folder of its own, such as ~/mcp, and import says how to lend that"
	}

	add := []string{"git", "omh", "config", "mcp", "add", server.Name}
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		add = append(add, "--env", name+"="+server.Env[name])
	}
	commands := notice.Command(slices.Concat(add, []string{"--", server.Command}, server.Args)...)
	if folder := r.Home.Label(dir); !slices.Contains(r.Mounts, folder) && !slices.Contains(r.Mounts, dir) {
		lend := slices.Concat([]string{"git", "omh", "config", "set", "mounts"}, r.Mounts, []string{folder})
		commands = notice.Command(lend...) + " && " + commands
	}
	return "to let the agent read its folder, and run it from there: " + commands
}

// packageOf returns the folder of the npm package that a script is in, or else the script's own.
func (r *reader) packageOf(script string) string {
	for dir := filepath.Dir(script); below(r.Home.User, dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "package.json")); err == nil {
			return dir
		}
	}
	return filepath.Dir(script)
}
