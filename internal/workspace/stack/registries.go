package stack

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
)

// Registries says where the stacks fetch packages from.
type Registries struct {
	// Hosts are spelt as allow_hosts takes them.
	Hosts []string
	// Env points the pod's tools at the same places as the user's, mirrors included.
	Env map[string]string
}

// An Asker runs a tool away from the repository, whose own configuration is not trusted, and returns its output.
type Asker func(ctx context.Context, argv ...string) (string, error)

// FindRegistries asks the tools themselves. npm takes a quarter of a second to
// answer, so answers are kept in cache until the user's configuration changes.
func FindRegistries(ctx context.Context, stacks []Stack, cache string, ask Asker) (Registries, error) {
	found := Registries{Env: map[string]string{}}
	for _, name := range Names(stacks) {
		switch name {
		case Go:
			answer, err := remember(ctx, cache, ask, "go", "env", "GOPROXY", "GOSUMDB", "GOPRIVATE", "GONOSUMDB")
			if err != nil {
				return found, err
			}
			found.addGo(strings.Split(answer+"\n\n\n", "\n"))
		case Node:
			answer, err := remember(ctx, cache, ask, "npm", "config", "get", "registry")
			if err != nil {
				return found, err
			}
			found.Env["npm_config_registry"] = found.add(answer)
		case Python:
			if index := os.Getenv("PIP_INDEX_URL"); index != "" {
				found.Env["PIP_INDEX_URL"] = found.add(index)
			} else {
				found.Hosts = append(found.Hosts, "pypi.org", "files.pythonhosted.org")
			}
		case Rust:
			found.Hosts = append(found.Hosts, "index.crates.io", "static.crates.io")
		}
	}
	return found, nil
}

func (r *Registries) addGo(answers []string) {
	proxies := strings.FieldsFunc(answers[0], func(c rune) bool { return c == ',' || c == '|' })
	for i, proxy := range proxies {
		proxies[i] = r.add(proxy)
	}
	if database := strings.Fields(answers[1]); len(database) > 1 {
		r.add(database[1])
	} else if name, _, _ := strings.Cut(answers[1], "+"); name != "off" && name != "" {
		r.add("https://" + name)
	}
	r.Env["GOPROXY"] = strings.Join(proxies, ",")
	r.Env["GOSUMDB"] = answers[1]
	r.Env["GOPRIVATE"] = answers[2]
	r.Env["GONOSUMDB"] = answers[3]
}

// add allows an address's host, and returns the address without any password.
func (r *Registries) add(address string) string {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" {
		return address
	}
	r.Hosts, u.User = append(r.Hosts, u.Host), nil
	return u.String()
}

type answer struct {
	Version       int
	Configuration string
	Text          string
}

func remember(ctx context.Context, cache string, ask Asker, argv ...string) (string, error) {
	path := filepath.Join(cache, "registries", argv[0]+".json")
	kept, now := answer{}, answer{Version: 1, Configuration: configuration()}
	content, err := os.ReadFile(path)
	if err == nil && json.Unmarshal(content, &kept) == nil && kept.Version == now.Version &&
		kept.Configuration == now.Configuration {
		return kept.Text, nil
	}
	if now.Text, err = ask(ctx, argv...); err != nil {
		return "", fmt.Errorf("ask %s for its registry: %w", argv[0], err)
	}
	return now.Text, atomicfile.WriteJSON(path, now, 0o600)
}

// configuration is a digest of what the tools' answers depend on.
func configuration() string {
	digest := sha256.New()
	for _, variable := range os.Environ() {
		upper := strings.ToUpper(variable)
		if strings.HasPrefix(upper, "GO") || strings.HasPrefix(upper, "NPM_CONFIG_") {
			fmt.Fprintln(digest, variable)
		}
	}
	home, _ := os.UserHomeDir()
	config, _ := os.UserConfigDir()
	for _, file := range []string{
		cmp.Or(os.Getenv("NPM_CONFIG_USERCONFIG"), filepath.Join(home, ".npmrc")),
		cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")),
	} {
		content, _ := os.ReadFile(file)
		fmt.Fprintf(digest, "%q", content)
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}
