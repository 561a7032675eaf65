package stack

import (
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/pod/service"
	"github.com/git-omh/git-omh/internal/pod/tool"
)

// Services returns the services setting that matches the repository's compose files, and their
// other images, for which omh has no kind. Besides the usual files it reads those in more.
func Services(files compose.OnDisk, more []string) (services, others []string) {
	candidates := slices.Clone(more)
	for _, dir := range []string{".", ".devcontainer", "docker"} {
		for _, name := range []string{"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"} {
			candidates = append(candidates, path.Join(dir, name))
		}
	}
	var found []tool.Request
	for _, file := range candidates {
		var document struct {
			Services map[string]struct{ Image string }
		}
		text, _ := files.Read(file)
		_ = yaml.Unmarshal([]byte(text), &document) // a broken file is for compose to report
		for _, name := range slices.Sorted(maps.Keys(document.Services)) {
			image := document.Services[name].Image
			if request, known := serviceFor(image); known {
				found = append(found, request)
			} else if image != "" && !slices.Contains(others, image) {
				others = append(others, image)
			}
		}
	}
	for _, request := range tool.Merge(found) {
		services = append(services, request.String())
	}
	return services, others
}

func serviceFor(image string) (tool.Request, bool) {
	image, _, _ = strings.Cut(image, "@")
	name, tag, _ := strings.Cut(path.Base(image), ":")
	for _, kind := range service.Kinds() {
		if slices.Contains(kind.Images, name) {
			return tool.Request{Name: kind.Name, Version: firstMatch(`^(?:\$\{\w+:?-)?(\d+)`, tag)}, true
		}
	}
	return tool.Request{}, false
}
