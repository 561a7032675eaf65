package registry_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/workspace/registry"
)

func forIndex(t *testing.T, index string) registry.Set {
	t.Setenv("UV_DEFAULT_INDEX", index)
	set, err := registry.Finder{Home: t.TempDir()}.Find(t.Context(), []string{"python"})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestAPasswordGoesToTheGatewayHoweverItIsSpelt(t *testing.T) {
	for _, password := range []string{"SECRET", "SEC^RET", "SEC%RET", "SEC RET", "SEC/RET", "SEC@RET", "1/A", "#A"} {
		for _, index := range []string{"index.test/simple", "nexus/simple"} {
			set := forIndex(t, "https://me:"+password+"@"+index)
			want := "Basic " + base64.StdEncoding.EncodeToString([]byte("me:"+password))
			if set.Env["PIP_INDEX_URL"] != "https://"+index || set.Read[0].Authorization != want {
				t.Errorf("%s gives %+v", password, set)
			}
		}
	}
	for _, index := range []string{"me:SECRET@index.test", "ftp://me:SECRET@index.test", "https://me:SECRET@in dex"} {
		set := forIndex(t, index)
		if strings.Contains(fmt.Sprint(set), "SECRET") || len(set.Notices) != 1 {
			t.Errorf("%s gives %+v", index, set)
		}
	}
}

func TestAnAtSignInAPathIsNoPassword(t *testing.T) {
	for _, index := range []string{"https://index.test:8080/feed@Release/simple", "https://nexus:8080/@scope/"} {
		if set := forIndex(t, index); set.Env["PIP_INDEX_URL"] != index {
			t.Errorf("%s gives %+v", index, set)
		}
	}
}

func TestPyPIByNameStillHasItsFiles(t *testing.T) {
	if set := forIndex(t, "https://pypi.org/simple"); !slices.Contains(set.Hosts, "files.pythonhosted.org") {
		t.Errorf("the hosts are %q", set.Hosts)
	}
}
