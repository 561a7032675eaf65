package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/pod/authority"
	"github.com/git-omh/git-omh/internal/pod/image"
)

// TestProjects installs, builds and tests a small project of each stack in a pod. Its scripts also have:
//
//	registry   start a private registry of every kind, and put its address into $REGISTRY and $REGISTRY_HOST
//	image      put the name of omh's own image into $IMAGE
//	expand F…  fill the script's variables into files
func TestProjects(t *testing.T) {
	all := podCommands()
	all["registry"], all["expand"] = registryCommand, expandCommand
	all["image"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		ts.Setenv("IMAGE", podtest.Image(ts.Value(testKey{}).(testing.TB)).Tag)
	}
	runScripts(t, "projects", all)
}

func expandCommand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(os.Expand(ts.ReadFile(file), ts.Getenv)), 0o600))
	}
}

const registrySecret = "dummy-registry-secret"

// registryCommand serves over TLS, to those who have the secret. It takes any upload, so only the gateway stops one.
func registryCommand(ts *testscript.TestScript, _ bool, _ []string) {
	var files map[string]string
	repos := ts.MkAbs(filepath.Join(ts.Getenv("WORK"), "served"))
	git, err := exec.LookPath("git")
	ts.Check(err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		content, found := files[r.URL.Path]
		switch {
		case password != registrySecret && r.Header.Get("Authorization") != "Bearer "+registrySecret:
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
		case strings.HasPrefix(r.URL.Path, "/git/"):
			env := []string{"GIT_PROJECT_ROOT=" + repos, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=me"}
			(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Root: "/git", Env: env}).ServeHTTP(w, r)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			fmt.Fprint(w, "uploaded")
		case !found:
			w.WriteHeader(http.StatusNotFound)
		default:
			fmt.Fprint(w, content)
		}
	}))
	// pip can't check the certificate of a host that has no name.
	host := strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	address := "https://" + host
	files = servedPackages(ts, address)
	signer, err := authority.New()
	ts.Check(err)
	certificate, err := authority.Issue(signer, "localhost")
	ts.Check(err)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.StartTLS()
	ts.Defer(server.Close)

	bundle, err := os.ReadFile(image.CABundle())
	ts.Check(err)
	bundle = append(bundle, authority.Public(signer)...)
	file := filepath.Join(ts.Getenv("WORK"), "ca.crt")
	ts.Check(os.WriteFile(file, bundle, 0o644))
	ts.Setenv("SSL_CERT_FILE", file)
	ts.Setenv("REGISTRY", address)
	ts.Setenv("REGISTRY_HOST", host)
	ts.Setenv("SECRET", registrySecret)
}

// servedPackages has one package for each client, whose code gives the number 42.
func servedPackages(ts *testscript.TestScript, address string) map[string]string {
	const goMod = "module example.com/answer\n"
	npm := tarball(ts, map[string]string{
		"package/package.json": `{"name": "@acme/answer", "version": "1.0.0"}`,
		"package/index.js":     "module.exports = 42",
	})
	npmSum := sha512.Sum512([]byte(npm))
	crate := tarball(ts, map[string]string{
		"answer-1.0.0/Cargo.toml": "[package]\nname = \"answer\"\nversion = \"1.0.0\"\n",
		"answer-1.0.0/src/lib.rs": "pub const ANSWER: u8 = 42;",
	})
	pom := `<project><modelVersion>4.0.0</modelVersion><groupId>com.example</groupId><version>1</version>%s</project>`
	return map[string]string{
		"/npm/@acme/answer": fmt.Sprintf(`{"name": "@acme/answer", "dist-tags": {"latest": "1.0.0"},
			"time": {"created": "2020-01-01T00:00:00Z", "1.0.0": "2020-01-01T00:00:00Z"},
			"versions": {"1.0.0": {"name": "@acme/answer", "version": "1.0.0",
			"dist": {"tarball": "%s/npm/@acme/answer/-/answer-1.0.0.tgz", "integrity": "sha512-%s"}}}}`,
			address, base64.StdEncoding.EncodeToString(npmSum[:])),
		"/npm/@acme/answer/-/answer-1.0.0.tgz": npm,

		"/go/example.com/answer/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
		"/go/example.com/answer/@v/v1.0.0.mod":  goMod,
		"/go/example.com/answer/@v/v1.0.0.zip": zipped(ts, map[string]string{
			"example.com/answer@v1.0.0/go.mod":    goMod,
			"example.com/answer@v1.0.0/answer.go": "package answer\n\nconst Value = 42\n",
		}),

		"/python/simple/answer/": `<html><a href="../../files/answer-1.0-py3-none-any.whl">answer-1.0-py3-none-any.whl</a>`,
		"/python/files/answer-1.0-py3-none-any.whl": zipped(ts, map[string]string{
			"answer.py":                     "VALUE = 42\n",
			"answer-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: answer\nVersion: 1.0\n",
			"answer-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			"answer-1.0.dist-info/RECORD":   "answer.py,,\n",
		}),

		"/cargo/config.json": `{"dl": "` + address + `/cargo/files"}`,
		"/cargo/an/sw/answer": fmt.Sprintf(
			`{"name": "answer", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "%x"}`, sha256.Sum256([]byte(crate))),
		"/cargo/files/answer/1.0.0/download": crate,

		"/maven/com/example/parent/1/parent-1.pom": fmt.Sprintf(pom, "<artifactId>parent</artifactId><packaging>pom</packaging>"),
		"/maven/com/example/answer/1/answer-1.pom": fmt.Sprintf(pom, "<artifactId>answer</artifactId>"),
		"/maven/com/example/answer/1/answer-1.jar": zipped(ts, map[string]string{"answer.txt": "42"}),
	}
}

func tarball(ts *testscript.TestScript, files map[string]string) string {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	ts.Check(errors.Join(archive.AddFS(mapFS(files)), archive.Close(), compressed.Close()))
	return out.String()
}

func zipped(ts *testscript.TestScript, files map[string]string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range files {
		file, err := archive.Create(name)
		ts.Check(err)
		fmt.Fprint(file, content)
	}
	ts.Check(archive.Close())
	return out.String()
}

func mapFS(files map[string]string) fstest.MapFS {
	all := fstest.MapFS{}
	for name, content := range files {
		all[name] = &fstest.MapFile{Data: []byte(content), Mode: 0o644}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			all[dir] = &fstest.MapFile{Mode: fs.ModeDir | 0o755}
		}
	}
	return all
}
