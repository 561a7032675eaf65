package registry

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/policy"
)

func npmrcFile() string {
	return cmp.Or(os.Getenv("NPM_CONFIG_USERCONFIG"), os.Getenv("npm_config_userconfig"), ".npmrc")
}

// npmrc returns the user's settings, with ${NAME} filled in.
func (f *Finder) npmrc() map[string]string {
	config := map[string]string{}
	variable := regexp.MustCompile(`\$\{(\w+)\??}`)
	for line := range strings.Lines(f.read(npmrcFile())) {
		key, value, found := strings.Cut(strings.TrimSpace(line), "=")
		if found && !strings.HasPrefix(key, "#") && !strings.HasPrefix(key, ";") {
			config[strings.TrimSpace(key)] = variable.ReplaceAllStringFunc(strings.Trim(value, " \t\"'"),
				func(reference string) string { return os.Getenv(strings.Trim(reference, "${?}")) })
		}
	}
	return config
}

func (f *Finder) addNode(ctx context.Context, yarn bool) error {
	config := f.npmrc()
	address := cmp.Or(os.Getenv("npm_config_registry"), os.Getenv("NPM_CONFIG_REGISTRY"), config["registry"])
	if address == "" {
		var err error
		if address, err = f.remember(ctx, "npm", "config", "get", "registry"); err != nil {
			return err
		}
	}
	address = f.add(address)
	f.set.Env["npm_config_registry"], f.set.Env["pnpm_config_registry"] = address, address
	f.set.Env["YARN_NPM_REGISTRY_SERVER"] = strings.TrimSuffix(address, "/")

	var npmrc, yarnScopes strings.Builder
	addresses := []string{address}
	for _, key := range slices.Sorted(maps.Keys(config)) {
		scope, isScope := strings.CutSuffix(key, ":registry")
		if !isScope || !strings.HasPrefix(scope, "@") {
			continue
		}
		address := f.add(config[key])
		addresses = append(addresses, address)
		fmt.Fprintf(&npmrc, "%s=%s\n", key, address)
		fmt.Fprintf(&yarnScopes, "  %q:\n    npmRegistryServer: %q\n", scope[1:], strings.TrimSuffix(address, "/"))
	}
	f.addNpmCredentials(config, addresses)
	if npmrc.Len() > 0 {
		f.set.Files[paths.Home+"/.npmrc"] = npmrc.String()
		f.set.Files[paths.Home+"/.yarnrc.yml"] = "npmScopes:\n" + yarnScopes.String()
	}
	if !yarn {
		return nil
	}
	// Yarn 1 writes a host of its own into lock files.
	own, err := f.remember(ctx, "yarn", "config", "get", "registry")
	f.add(own)
	return err
}

// addNpmCredentials takes each //HOST/PATH/:KEY of the file. Such a key has no
// scheme, so it is https unless the user's own registry there is plain http.
func (f *Finder) addNpmCredentials(config map[string]string, addresses []string) {
	for _, key := range slices.Sorted(maps.Keys(config)) {
		at := strings.LastIndex(key, ":")
		if !strings.HasPrefix(key, "//") || at < 0 || config[key] == "" {
			continue
		}
		place, authorization := key[:at], ""
		switch key[at+1:] {
		case "_authToken":
			authorization = "Bearer " + config[key]
		case "_auth":
			authorization = "Basic " + config[key]
		case "_password":
			password, _ := base64.StdEncoding.DecodeString(config[key])
			authorization = basic(config[place+":username"], string(password))
		default:
			continue
		}
		scheme := "https:"
		if slices.ContainsFunc(addresses, func(a string) bool { return strings.HasPrefix(a+"/", "http:"+place) }) {
			scheme = "http:"
		}
		f.set.Read = append(f.set.Read, policy.Registry{URL: scheme + place, Authorization: authorization})
	}
}
