package store

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// aliasesIn returns the names that a manifest gives to folders. A broken
// manifest gives none, and imports through it count as leaving the project.
func aliasesIn(project *os.Root, file string) []Alias {
	var read func(text, dir string) []Alias
	switch path.Base(file) {
	case "go.mod":
		read = goModule
	case "Cargo.toml":
		read = crate
	case "package.json":
		read = npmPackage
	case "tsconfig.json", "tsconfig.base.json", "jsconfig.json":
		read = compilerPaths
	default:
		return nil
	}
	content, err := textfile.ReadRawIn(project, file, file)
	if err != nil {
		return nil
	}
	return read(strings.TrimPrefix(string(content), "\ufeff"), path.Dir(file))
}

func goModule(text, dir string) []Alias {
	if name := modfile.ModulePath([]byte(text)); name != "" {
		return []Alias{{Family: lang.Go, Name: name, Dir: dir}}
	}
	return nil
}

func crate(text, dir string) []Alias {
	var manifest struct{ Package struct{ Name string } }
	if textfile.CheckDepth(text, "", "#") != nil || toml.Unmarshal([]byte(text), &manifest) != nil ||
		manifest.Package.Name == "" {
		return nil
	}
	return []Alias{
		{Family: lang.Rust, Name: strings.ReplaceAll(manifest.Package.Name, "-", "_"), Dir: path.Join(dir, "src")},
	}
}

func npmPackage(text, dir string) []Alias {
	var manifest struct{ Name string }
	if !decodeJSON(text, &manifest) || manifest.Name == "" {
		return nil
	}
	return []Alias{
		{Family: lang.Script, Name: manifest.Name, Dir: dir},
		{Family: lang.Script, Name: manifest.Name, Dir: path.Join(dir, "src")},
	}
}

func compilerPaths(text, dir string) []Alias {
	var config struct {
		CompilerOptions struct {
			BaseURL string
			Paths   map[string][]string
		}
	}
	if !decodeJSON(text, &config) {
		return nil
	}
	options := config.CompilerOptions
	base := path.Join(dir, options.BaseURL)
	var aliases []Alias
	for _, name := range slices.Sorted(maps.Keys(options.Paths)) {
		for _, target := range options.Paths[name] {
			aliases = append(
				aliases,
				Alias{
					lang.Script,
					strings.TrimRight(name, "/*"),
					path.Join(base, strings.TrimSuffix(target, "*")),
					dir,
				},
			)
		}
	}
	if options.BaseURL != "" {
		aliases = append(aliases, Alias{lang.Script, "", base, dir})
	}
	return aliases
}

func decodeJSON(text string, into any) bool {
	document, err := textfile.ParseJSON(text, "")
	return err == nil && document.Decode(into) == nil
}
