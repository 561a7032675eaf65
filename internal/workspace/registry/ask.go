package registry

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
)

type answer struct {
	Version       int
	Configuration string
	Text          string
}

// remember asks a tool for its own defaults. npm takes a quarter of a second
// to answer, so answers are kept until the user's configuration changes.
func (f *Finder) remember(ctx context.Context, argv ...string) (string, error) {
	now := answer{Version: 1, Configuration: f.configuration()}
	path := filepath.Join(f.Cache, "registries", argv[0]+"-"+now.Configuration[:12]+".json")
	var kept answer
	content, err := os.ReadFile(path)
	if err == nil && json.Unmarshal(content, &kept) == nil && kept.Version == now.Version &&
		kept.Configuration == now.Configuration {
		return kept.Text, nil
	}
	if now.Text, err = f.Ask(ctx, argv...); err != nil {
		return "", fmt.Errorf("ask %s for its registry: %w", argv[0], err)
	}
	return now.Text, atomicfile.WriteJSON(path, now, 0o600)
}

// configuration is a digest of what the tools' answers depend on.
func (f *Finder) configuration() string {
	digest := sha256.New()
	for _, variable := range os.Environ() {
		upper := strings.ToUpper(variable)
		if strings.HasPrefix(upper, "GO") || strings.HasPrefix(upper, "NPM_CONFIG_") {
			fmt.Fprintln(digest, variable)
		}
	}
	config, _ := os.UserConfigDir()
	for _, file := range []string{npmrcFile(), ".yarnrc", cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env"))} {
		fmt.Fprintf(digest, "%q", f.read(file))
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}
