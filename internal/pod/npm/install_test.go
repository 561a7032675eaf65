package npm_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/internal/pod/npm"
	"github.com/git-omh/git-omh/internal/pod/pin"
)

const manifest = `{"name":"@sample/tool","version":"1.2.3","scripts":{"prepack":"exit 1","install":"exit 1"}}`

// registry serves one package over TLS, which only the host's CA bundle and ~/.npmrc lead to.
type registry struct {
	pinned    pin.Package
	downloads atomic.Int32
}

func startRegistry(t *testing.T, program string) *registry {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	for name, content := range map[string]string{"package/package.json": manifest, program: "#!/bin/sh\n"} {
		must(t, files.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(content))}))
		_, _ = files.Write([]byte(content))
	}
	must(t, files.Close())
	must(t, zipped.Close())
	sum := sha512.Sum512(archive.Bytes())
	r := &registry{pinned: pin.Package{
		Name:      "@sample/tool",
		Version:   "1.2.3",
		Integrity: "sha512-" + base64.StdEncoding.EncodeToString(sum[:]),
	}}

	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/tool.tgz" {
			r.downloads.Add(1)
			_, _ = w.Write(archive.Bytes())
			return
		}
		fmt.Fprintf(w, `{"name":"@sample/tool","versions":{"1.2.3":{"name":"@sample/tool","version":"1.2.3",
			"dist":{"tarball":"https://%s/tool.tgz","integrity":%q}}}}`, request.Host, r.pinned.Integrity)
	}))
	t.Cleanup(server.Close)

	home := t.TempDir()
	bundle := filepath.Join(home, "ca.crt")
	must(t,
		os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			0o644))
	must(t, os.WriteFile(filepath.Join(home, ".npmrc"), []byte("registry="+server.URL+"\nfetch-retries=0\n"), 0o600))
	t.Setenv("HOME", home)
	t.Setenv("SSL_CERT_FILE", bundle)
	t.Setenv("npm_config_registry", "")
	t.Setenv("npm_config_globalconfig", filepath.Join(home, "absent"))
	t.Setenv("NODE_EXTRA_CA_CERTS", "")
	t.Setenv("no_proxy", "127.0.0.1")
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantProgram(t *testing.T, dir string, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	} else if info, err := os.Stat(filepath.Join(dir, "bin", "tool")); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("the program is not there to run: %v", err)
	}
}

func TestAPackageIsDownloadedOnceByManyAtOnce(t *testing.T) {
	r, installer := startRegistry(t, "package/bin/tool"), npm.Installer{Cache: t.TempDir()}
	var all sync.WaitGroup
	for range 5 {
		all.Go(func() {
			dir, err := installer.Ensure(t.Context(), r.pinned)
			wantProgram(t, dir, err)
		})
	}
	all.Wait()
	if r.downloads.Load() != 1 {
		t.Errorf("%d downloads", r.downloads.Load())
	}
}

func TestAHostWithoutNpmUsesAContainer(t *testing.T) {
	client, store := podtest.Client(t), image.Store{Cache: filepath.Join(podtest.CacheHome(t), "omh")}
	images, err := store.Ensure(t.Context(), client, image.Spec{Packages: []string{"npm"}})
	if err != nil {
		t.Fatal(err)
	}
	r := startRegistry(t, "package/bin/tool")
	t.Setenv("PATH", t.TempDir())
	installer := npm.Installer{Cache: t.TempDir(), Image: func(context.Context) (pod.Engine, string, error) {
		return client, images.Repo.ID, nil
	}}
	dir, err := installer.Ensure(t.Context(), r.pinned)
	wantProgram(t, dir, err)
}

func TestAnUnpinnedPackageHasItsChecksumRecorded(t *testing.T) {
	r, installer := startRegistry(t, "package/bin/tool"), npm.Installer{Cache: t.TempDir()}
	dir, err := installer.Ensure(t.Context(), pin.Package{Name: r.pinned.Name, Version: r.pinned.Version})
	wantProgram(t, dir, err)
	receipt, _ := os.ReadFile(filepath.Join(dir, "..", "receipt.json"))
	if !strings.Contains(string(receipt), r.pinned.Integrity) {
		t.Errorf("the receipt is %s", receipt)
	}
	if installer.Installed(r.pinned) {
		t.Error("what was taken on trust passes for the pinned package")
	}
}

func TestAFailedInstallIsExplainedAndLeavesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		program, version, integrity, want string
	}{
		"another checksum":    {"package/bin/tool", "1.2.3", "sha512-AAAA", "not the pinned sha512-AAAA"},
		"an absent version":   {"package/bin/tool", "9.9.9", "", "npm view @sample/tool versions"},
		"a range":             {"package/bin/tool", "^1.0.0", "", "not an exact version"},
		"a path that escapes": {"package/../../../tool", "1.2.3", "", "escapes"},
	} {
		t.Run(name, func(t *testing.T) {
			startRegistry(t, c.program)
			installer := npm.Installer{Cache: t.TempDir()}
			_, err := installer.Ensure(t.Context(), pin.Package{
				Name:      "@sample/tool",
				Version:   c.version,
				Integrity: c.integrity,
			})
			if err == nil || !strings.Contains(err.Error()+notice.HintOf(err), c.want) {
				t.Errorf("got %v (hint: %s), want %q", err, notice.HintOf(err), c.want)
			}
			left, _ := os.ReadDir(filepath.Join(installer.Cache, "tools"))
			for _, entry := range left {
				if filepath.Ext(entry.Name()) != ".lock" {
					t.Errorf("%s is left", entry.Name())
				}
			}
		})
	}
}
