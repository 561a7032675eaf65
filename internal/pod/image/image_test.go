package image_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/image"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOmhsImageIsKnownWithoutPodman(t *testing.T) {
	built, client := podtest.Image(t), podtest.Client(t)
	var progress []string
	store := image.Store{Cache: t.TempDir(), Progress: func(line string) { progress = append(progress, line) }}
	spec := image.Spec{Packages: []string{"git"}}
	if _, ok := store.Known(spec); ok {
		t.Error("an empty cache knows an image")
	}
	for range 2 {
		_, err := store.Ensure(t.Context(), client, spec)
		must(t, err)
	}
	if len(progress) != 1 || !strings.HasPrefix(progress[0], "preparing") {
		t.Errorf("with the image in Podman's storage, progress was %q", progress)
	}

	images, ok := store.Known(spec)
	if !ok || images.Own.ID != built.ID || images.Repo.ID != built.ID {
		t.Fatalf("known as %s and %s, want %s", images.Own.ID, images.Repo.ID, built.ID)
	}
	for program := range strings.FieldsSeq("git jq rg curl nano unzip ssh lsof sh") {
		if !images.Own.Has(program) {
			t.Errorf("%s is missing", program)
		}
	}
	if images.Own.Has("npm") || images.Own.Has("gcc") {
		t.Error("a toolchain is built into the image")
	}
}

// tinyBase makes an image of a shell and the given apt-get, which is quick to build on and needs no mirror.
func tinyBase(t *testing.T, aptGet string) string {
	client, name := podtest.Client(t), "localhost/omh-test-"+strings.ToLower(rand.Text()[:8])
	_, err := client.Build(t.Context(), pod.Build{
		Tag: name, Labels: map[string]string{"omh.test": name},
		Files: map[string][]byte{"apt-get": []byte("#!/bin/sh\n" + aptGet)},
		Containerfile: `FROM ` + podtest.Image(t).ID + ` AS full
			RUN set -- /bin/sh /bin/rm /bin/install /bin/curl; mkdir -p /tiny/tmp && \
				cp -L --parents /etc/passwd /etc/group "$@" $(ldd "$@" | grep -o '/[^ ]*lib[^ ]*/[^ ]*' | sort -u) /tiny
			FROM scratch
			COPY --from=full /tiny /
			COPY --chmod=755 apt-get /bin/
			ENV PATH=/bin`,
	})
	must(t, err)
	t.Cleanup(func() {
		for range 3 { // an image goes only after those that are built on it
			images, _ := client.ListImages(context.Background(), "omh.test="+name)
			for _, built := range images {
				_ = client.RemoveImage(context.Background(), built.ID)
			}
		}
	})
	return name
}

func TestARepositorysImageIsBuiltThroughTheHostsProxy(t *testing.T) {
	base := tinyBase(t, `
		for last; do :; done
		case $last in
		update) curl -fsS http://mirror.test/ ;;
		absent) echo "E: Unable to locate package absent"; exit 100 ;;
		*) install /bin/rm "/bin/$last" ;;
		esac`)
	var requests atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		fmt.Fprintln(w, "reached", r.Host)
	}))
	defer proxy.Close()
	t.Setenv("http_proxy", proxy.URL)

	var detail strings.Builder
	client, spec := podtest.Client(t), image.Spec{Base: base, Packages: []string{"sample"}}
	store := image.Store{Cache: t.TempDir(), Detail: func(line string) { detail.WriteString(line) }}
	images, err := store.Ensure(t.Context(), client, spec)
	must(t, err)
	if !images.Repo.Has("sample") || images.Own.Has("sample") ||
		!strings.Contains(detail.String(), "reached mirror.test") {
		t.Errorf("built %+v, printing %s", images, &detail)
	}

	result, err := client.RunOnce(t.Context(), pod.Container{
		Image:   images.Repo.ID,
		Command: []string{"sh", "-c", `echo "$http_proxy" /tmp/* /run/host/*`},
	})
	must(t, err)
	if string(result.Stdout) != " /tmp/* /run/host/*\n" {
		t.Errorf("the image holds something of the host: %q", result.Stdout)
	}

	must(t, client.RemoveImage(t.Context(), images.Repo.ID))
	_, err = store.Ensure(t.Context(), client, spec)
	must(t, err)
	if requests.Load() != 3 {
		t.Errorf("%d builds, want two and one more for the image that was removed", requests.Load())
	}

	_, err = store.Ensure(t.Context(), client, image.Spec{Base: base, Packages: []string{"absent"}})
	if err == nil || !strings.HasSuffix(err.Error(), "Unable to locate package absent") ||
		!strings.Contains(notice.HintOf(err), "packages setting") {
		t.Errorf("an absent package: %v", err)
	}
}

func TestOnlyNamesGoIntoARecipe(t *testing.T) {
	must(t,
		image.Spec{
			Base:     "example.test:5000/a/b@sha256:00",
			Packages: []string{"g++", "libc6:i386", "jq=1.7.1-6+b1"},
		}.Validate())
	for _, name := range []string{"", "-o", "git-", "two words", "a;b", "$HOME", "./local.deb", "jq\n"} {
		if (image.Spec{Packages: []string{name}}).Validate() == nil {
			t.Errorf("the package %q is accepted", name)
		}
	}
	if (image.Spec{Base: "debian\nRUN true"}).Validate() == nil {
		t.Error("a base of two lines is accepted")
	}
}
