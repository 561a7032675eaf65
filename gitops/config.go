package gitops

import (
	"context"
	"path/filepath"
	"strings"
)

// A Config is git's configuration as the checkout sees it, includes resolved.
type Config map[string]string

// ReadConfig reads the whole configuration at once.
func (g Git) ReadConfig(ctx context.Context) (Config, error) {
	entries, err := g.Fields(ctx, "config", "--list", "-z")
	config := Config{}
	for _, entry := range entries {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		config[key] = value
	}
	// Every call turns hooks off, so the user's own value comes just before the last.
	delete(config, "core.hookspath")
	for _, entry := range entries {
		if value, ok := strings.CutPrefix(entry, "core.hookspath\n"); ok && value != "/dev/null" {
			config["core.hookspath"] = value
		}
	}
	return config, err
}

// On reads key as a boolean.
func (c Config) On(key string) bool {
	switch strings.ToLower(c[key]) {
	case "true", "yes", "on", "1":
		return true
	}
	return false
}

// Subsections returns the values of section.NAME.variable by NAME.
func (c Config) Subsections(section, variable string) map[string]string {
	found := map[string]string{}
	for key, value := range c {
		if rest, ok := strings.CutPrefix(key, section+"."); ok {
			if name, ok := strings.CutSuffix(rest, "."+variable); ok {
				found[name] = value
			}
		}
	}
	return found
}

// Includes lists the files that the configuration includes, by their absolute paths, whether they exist or not.
func (r *Repo) Includes(config Config) []string {
	var files []string
	for key, value := range config {
		isInclude := key == "include.path" || strings.HasPrefix(key, "includeif.") && strings.HasSuffix(key, ".path")
		if !isInclude {
			continue
		}
		if !filepath.IsAbs(value) {
			value = filepath.Join(r.CommonDir, value)
		}
		files = append(files, value)
	}
	return files
}
