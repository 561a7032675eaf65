package registry

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/internal/pod/paths"
)

// addCargo follows a replacement of crates.io with a sparse registry, as a company's mirror is set up.
func (f *Finder) addCargo() {
	var config struct {
		Source map[string]struct {
			Registry    string `toml:"registry"`
			ReplaceWith string `toml:"replace-with"`
		} `toml:"source"`
		Registries map[string]struct {
			Index string `toml:"index"`
		} `toml:"registries"`
	}
	text := f.read(filepath.Join(cmp.Or(os.Getenv("CARGO_HOME"), ".cargo"), "config.toml"))
	_ = toml.Unmarshal([]byte(text), &config) // a broken file is for cargo to report
	mirror := config.Source["crates-io"].ReplaceWith
	address, sparse := strings.CutPrefix(cmp.Or(config.Source[mirror].Registry, config.Registries[mirror].Index), "sparse+")
	if !sparse {
		f.set.Hosts = append(f.set.Hosts, "index.crates.io", "static.crates.io")
		return
	}
	f.set.Files[paths.Caches+"/cargo/config.toml"] = fmt.Sprintf(
		"[source.crates-io]\nreplace-with = \"mirror\"\n\n[source.mirror]\nregistry = %q\n", "sparse+"+f.add(address))
}
