package registry

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/ini.v1"
)

// pipConfig returns the settings that count for pip install, from the files in pip's own order.
func (f *Finder) pipConfig() map[string]string {
	config := map[string]string{}
	inConfigHome := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), ".config"), "pip", "pip.conf")
	for _, name := range []string{"/etc/pip.conf", ".pip/pip.conf", inConfigHome, os.Getenv("PIP_CONFIG_FILE")} {
		options := ini.LoadOptions{AllowPythonMultilineValues: true, IgnoreInlineComment: true}
		file, err := ini.LoadSources(options, []byte(f.read(name)))
		if err != nil {
			continue
		}
		for _, section := range []string{"global", "install"} {
			for key, value := range file.Section(section).KeysHash() {
				config[strings.ReplaceAll(key, "_", "-")] = value
			}
		}
	}
	return config
}

func (f *Finder) addPython() {
	config := f.pipConfig()
	index := cmp.Or(os.Getenv("UV_DEFAULT_INDEX"), os.Getenv("PIP_INDEX_URL"), config["index-url"])
	if index == "" {
		f.set.Hosts = append(f.set.Hosts, "pypi.org")
	} else {
		index = f.add(index)
		f.set.Env["PIP_INDEX_URL"], f.set.Env["UV_DEFAULT_INDEX"] = index, index
	}
	extras := strings.Fields(cmp.Or(os.Getenv("PIP_EXTRA_INDEX_URL"), config["extra-index-url"]))
	for i, extra := range extras {
		extras[i] = f.add(extra)
	}
	if len(extras) > 0 {
		f.set.Env["PIP_EXTRA_INDEX_URL"] = strings.Join(extras, " ")
		f.set.Env["UV_INDEX"] = strings.Join(extras, " ")
	}
	if slices.Contains(f.set.Hosts, "pypi.org") {
		f.set.Hosts = append(f.set.Hosts, "files.pythonhosted.org")
	}
	if hosts := cmp.Or(os.Getenv("PIP_TRUSTED_HOST"), config["trusted-host"]); hosts != "" {
		f.set.Env["PIP_TRUSTED_HOST"] = strings.Join(strings.Fields(hosts), " ")
	}
}
