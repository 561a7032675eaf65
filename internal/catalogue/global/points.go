package global

import (
	"os"
	"os/exec"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// A LoadPoint is the file from which one harness loads a user's own rules.
type LoadPoint struct {
	Harness   string `json:"harness"`
	Title     string `json:"title"`
	Path      string `json:"path"`
	Installed bool   `json:"installed"`
	Linked    bool   `json:"linked"`
	// Budget is the size at which the harness cuts the file short, or 0.
	Budget int `json:"budget"`
	// Unproved marks a harness that omh's tests have never run.
	Unproved bool `json:"unproved"`

	// Copy says that the load point is a file that omh writes. Linked then says that it is as omh wrote it.
	Copy bool `json:"copy,omitempty"`
	// Tier is set for an editor.
	Tier string `json:"tier,omitempty"`

	adapter *adapters.Adapter
	// folders are those that it loads skills or more rules from.
	folders []string
	// commands is an editor's folder for them, and servers its file.
	commands, servers string
}

func loadPoints(h home.Home, applied state) ([]LoadPoint, error) {
	all, err := adapters.All(h)
	points := []LoadPoint{}
	for _, adapter := range all {
		if adapter.Global != nil {
			points = append(points, loadPoint(h, adapter, applied))
		}
	}
	return points, err
}

func loadPoint(h home.Home, adapter *adapters.Adapter, applied state) LoadPoint {
	data := adapter.Global
	locate := func(path string) string {
		if path == "" {
			return ""
		}
		return data.Locate(h, path)
	}
	_, notOnPath := exec.LookPath(data.Program)
	point := LoadPoint{
		Harness: adapter.Name, Title: adapter.Title, Path: locate(data.Rules),
		Installed: exists(locate(".")) || notOnPath == nil, Budget: data.Budget, Unproved: data.Unproved, Copy: data.Copy,
		adapter: adapter, commands: locate(data.Commands), servers: locate(data.Servers),
	}
	point.Linked = isOurs(h, point.Path)
	if point.Copy {
		point.Linked = applied.recordOf(point.Path).wrote()
	}
	if adapter.Editor != nil {
		point.Tier = adapters.EditorTier
	}
	for _, folder := range data.Skills {
		point.folders = append(point.folders, locate(folder))
	}
	if rules := adapter.Rules; rules != nil && rules.Binding == "dir" && strings.HasPrefix(rules.Path, data.Dir+"/") {
		point.folders = append(point.folders, locate(strings.TrimPrefix(rules.Path, data.Dir+"/")))
	}
	return point
}

// isOurs reports whether path is a link to the composed file.
func isOurs(h home.Home, path string) bool {
	target, err := os.Readlink(path)
	return err == nil && target == File(h)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
