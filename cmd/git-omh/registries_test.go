package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/testrepos"
)

// startRegistry serves one Go module and one npm package.
func startRegistry(t *testing.T) string {
	t.Helper()
	const goMod, packageJSON = "module example.com/dep\n", `{"name": "dep", "version": "1.0.0"}`
	var module, tarball bytes.Buffer
	zipped := zip.NewWriter(&module)
	file, err := zipped.Create("example.com/dep@v1.0.0/go.mod")
	check(t, err)
	fmt.Fprint(file, goMod)
	compressed := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(compressed)
	check(t, archive.WriteHeader(&tar.Header{Name: "package/package.json", Mode: 0o644, Size: int64(len(packageJSON))}))
	fmt.Fprint(archive, packageJSON)
	check(t, errors.Join(zipped.Close(), archive.Close(), compressed.Close()))

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, found := map[string]string{
			"/example.com/dep/@v/v1.0.0.info": `{"Version": "v1.0.0"}`, "/example.com/dep/@v/v1.0.0.mod": goMod,
			"/example.com/dep/@v/v1.0.0.zip": module.String(), "/dep/-/dep-1.0.0.tgz": tarball.String(),
		}[r.URL.Path]
		if !found {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, content)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAStacksRegistriesAreReachedAndNoOtherHost(t *testing.T) {
	u := userWithRepo(t, testrepos.Files{
		"go.mod":       "module app\n\ngo 1.22\n\nrequire example.com/dep v1.0.0\n",
		".nvmrc":       "22.99\n",
		"package.json": `{"name": "app", "dependencies": {"dep": "1.0.0"}}`,
		"package-lock.json": `{"name": "app", "lockfileVersion": 3, "packages": {"": {"dependencies": {"dep": "1.0.0"}},
			"node_modules/dep": {"version": "1.0.0", "resolved": "REGISTRY/dep/-/dep-1.0.0.tgz"}}}`,
	})
	u.Run("claude", "--", "--version") // installs what a pod needs, from the real registry
	registry, other := startRegistry(t), startRegistry(t)
	u.Env = append(u.Env, "GOPROXY="+registry, "GOSUMDB=off", "GOFLAGS=", "npm_config_registry="+registry)
	if launch := u.Try("claude", "--", "--version"); !strings.Contains(launch.Stderr, ".nvmrc") {
		t.Errorf("nothing was said of the Node version: %+v", launch)
	}
	u.Run("s", "exec", "--", "sh", "-ec", `go mod download; grep -q example.com/dep go.sum
		sed -i "s|REGISTRY|$(npm config get registry | sed 's|/$||')|" package-lock.json; npm ci --no-audit; test -e node_modules/dep/package.json`)

	host := strings.TrimPrefix(other, "http://")
	refusal := u.Run("s", "exec", "--", "curl", "-s", "--noproxy", "", other)
	if !strings.Contains(refusal, host) || !strings.Contains(refusal, "allow") {
		t.Errorf("the refusal is %q", refusal)
	}
}
