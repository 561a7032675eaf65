package stack_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/pod/tool"
	"github.com/git-omh/git-omh/internal/workspace/stack"
)

func checkoutHolding(t *testing.T, text string, names ...string) compose.OnDisk {
	dir := t.TempDir()
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return compose.OnDisk(dir)
}

func TestAPinIsReadOrNamed(t *testing.T) {
	for _, c := range []struct {
		file, text, want string
		notices          int
	}{
		{".tool-versions", "\ufeffnodejs\t22.1.0 20 # two\r\n\r\n# none\r\n", "[node@22.1.0]", 0},
		{".tool-versions", "nodejs=22\npython 3.12\n", "[python@3.12]", 1},
		{".tool-versions", "nodejs 22\x00\xff", "[]", 1},
		{"mise.toml", "[tools]\nnode = 22\npython = 3.10\n", "[node@22]", 1},
		{"mise.toml", "[tools]\x00\xff", "[]", 1},
	} {
		pins, notices := stack.Pins(checkoutHolding(t, c.text, c.file))
		if fmt.Sprint(pins) != c.want || len(notices) != c.notices {
			t.Errorf("%q gives %v and %v", c.text, pins, notices)
		}
	}
}

func TestABrokenMiseFileIsNamedWithItsLineAndCause(t *testing.T) {
	pins, notices := stack.Pins(checkoutHolding(t, "[tools]\ngo = \"1.25\"\nnode\u00a0= \"22\"\n", "mise.toml"))
	if len(pins) != 0 || len(notices) != 1 {
		t.Fatalf("got %v and %v", pins, notices)
	}
	got := notices[0]
	if !strings.HasPrefix(got.Text, "mise.toml:3: not valid TOML") || !strings.Contains(got.Hint, "no-break space") {
		t.Errorf("got %+v", got)
	}
}

func FuzzAnyPinChoosesAnAvailableRelease(f *testing.F) {
	f.Add("nodejs lts/iron\npython >=3.9,<3.13 # a\njava temurin-21.0.4+7\ngo ^0||~1.2\n")
	f.Add("[tools]\nnode = ['1 - 3', '20']\n'npm:a' = {version = '~=1'}\n")
	f.Add("services:\n  db:\n    image: postgres:${V:-17}\n")
	f.Fuzz(func(t *testing.T, text string) {
		files := checkoutHolding(t, text, ".tool-versions", "mise.toml", "compose.yaml")
		pins, _ := stack.Pins(files)
		for _, pin := range pins {
			version, _ := tool.Define(pin.Name).Choose([]string{"0.1", "3.12.4", "4rc1"}, pin.Version)
			if version != "0.1" && version != "3.12.4" {
				t.Errorf("%s chooses %q", pin, version)
			}
		}
		services, _ := stack.Services(files, nil)
		for _, word := range services {
			if _, err := tool.Parse(word); err != nil && len(word) < 100 {
				t.Errorf("it proposes the service %s: %v", word, err)
			}
		}
	})
}
