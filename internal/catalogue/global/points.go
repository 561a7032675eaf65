package global

import (
	"os"
	"os/exec"
	"path/filepath"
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

	// folders are those that it loads skills or more rules from.
	folders []string
}

func loadPoints(h home.Home) ([]LoadPoint, error) {
	all, err := adapters.All(h)
	points := []LoadPoint{}
	for _, adapter := range all {
		if adapter.Global != nil {
			points = append(points, loadPoint(h, adapter))
		}
	}
	return points, err
}

func loadPoint(h home.Home, adapter *adapters.Adapter) LoadPoint {
	data := adapter.Global
	dir := h.Expand(data.Dir)
	if moved := h.Expand(os.Getenv(data.DirEnv)); filepath.IsAbs(moved) {
		dir = moved
	}
	locate := func(path string) string {
		path = h.Expand(path)
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	_, notOnPath := exec.LookPath(data.Program)
	point := LoadPoint{Harness: adapter.Name, Title: adapter.Title, Path: locate(data.Rules),
		Installed: exists(dir) || notOnPath == nil, Budget: data.Budget, Unproved: data.Unproved}
	point.Linked = isOurs(h, point.Path)
	for _, folder := range data.Skills {
		point.folders = append(point.folders, locate(folder))
	}
	if rules := adapter.Rules; rules != nil && rules.Binding == "dir" {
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
