// Package npmtest is an npm registry on loopback, for tests of what runs npm.
package npmtest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// A Manifest is a package.json, with what the registry adds to one.
type Manifest struct {
	Name                 string            `json:"name"`
	Version              string            `json:"version"`
	Scripts              map[string]string `json:"scripts,omitempty"`
	Dependencies         map[string]string `json:"dependencies,omitempty"`
	OptionalDependencies map[string]string `json:"optionalDependencies,omitempty"`
	Dist                 struct {
		Tarball   string `json:"tarball,omitempty"`
		Integrity string `json:"integrity,omitempty"`
	} `json:"dist"`
}

type listing struct {
	Name     string              `json:"name"`
	Tags     map[string]string   `json:"dist-tags"`
	Versions map[string]Manifest `json:"versions"`
}

// A Registry serves what has been published to it.
type Registry struct {
	url      string
	mutex    sync.Mutex
	listings map[string]listing
	archives map[string][]byte
}

// Start starts a registry, and makes it the only one that the test's npm knows.
func Start(t *testing.T) *Registry {
	r := &Registry{listings: map[string]listing{}, archives: map[string][]byte{}}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.url = server.URL
	t.Setenv("HOME", t.TempDir())
	t.Setenv("npm_config_registry", server.URL)
	t.Setenv("npm_config_globalconfig", t.TempDir()+"/absent")
	t.Setenv("npm_config_fetch_retries", "0")
	t.Setenv("npm_config_update_notifier", "false")
	t.Setenv("no_proxy", "127.0.0.1")
	return r
}

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if archive, found := r.archives[request.URL.Path]; found {
		_, _ = w.Write(archive)
	} else if listed, found := r.listings[strings.TrimPrefix(request.URL.Path, "/")]; found {
		_ = json.NewEncoder(w).Encode(listed)
	} else {
		http.NotFound(w, request)
	}
}

// Publish makes a version the latest, and returns its checksum.
func (r *Registry) Publish(m Manifest, files map[string]string) string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	manifest, _ := json.Marshal(m)
	all := map[string]string{"package.json": string(manifest)}
	maps.Copy(all, files)
	archive := Archive(all)
	sum := sha512.Sum512(archive)
	path := "/" + m.Name + "/-/" + m.Version + ".tgz"
	m.Dist.Tarball, m.Dist.Integrity = r.url+path, "sha512-"+base64.StdEncoding.EncodeToString(sum[:])
	r.archives[path] = archive
	if _, known := r.listings[m.Name]; !known {
		r.listings[m.Name] = listing{m.Name, map[string]string{}, map[string]Manifest{}}
	}
	r.listings[m.Name].Tags["latest"], r.listings[m.Name].Versions[m.Version] = m.Version, m
	return m.Dist.Integrity
}

// Archive packs files as npm does. Writing to memory can't fail.
func Archive(files map[string]string) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	packed := tar.NewWriter(zipped)
	for name, content := range files {
		_ = packed.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(content))})
		_, _ = packed.Write([]byte(content))
	}
	_ = packed.Close()
	_ = zipped.Close()
	return archive.Bytes()
}
