package tool

import (
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	available := strings.Fields("18.20.5 20.9.0 20.19.3 20.20.2 22.12.0 22.17.1 22.22.3 24.16.0 25.0.0rc1 26.10.0")
	for wanted, want := range map[string]string{
		"": "24.16.0", "lts/*": "24.16.0", "latest": "26.10.0", "lts/Jod": "22.22.3", "nightly": "24.16.0 nearest",
		"22": "22.22.3", "v22.12.0": "22.12.0", "20.x": "20.20.2", "temurin-22.17.1+7": "22.17.1", "==20.*": "20.20.2",
		"22.14.0": "22.17.1 nearest", "20.20.9": "20.20.2 nearest", "21": "22.12.0 nearest", "30": "26.10.0 nearest",
		">=18": "24.16.0", ">= 25": "26.10.0", "^20.19.0 || >=22.12.0": "24.16.0", "^20.10": "20.20.2",
		">=18,<22": "20.20.2", "~20.19.0": "20.19.3", "~=20.9": "20.20.2", "18 - 20": "20.20.2", ">=27": "26.10.0 nearest",
	} {
		got, nearest := Define("node").Choose(available, wanted)
		if nearest {
			got += " nearest"
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", wanted, got, want)
		}
	}
}

func TestParse(t *testing.T) {
	for word, want := range map[string]Request{
		"nodejs@22":         {Name: "node", Version: "22"},
		"conda:shellcheck":  {Name: "shellcheck"},
		"npm:@scope/name":   {Name: "npm:@scope/name"},
		"npm:@scope/name@1": {Name: "npm:@scope/name", Version: "1"},
	} {
		if got, err := Parse(word); err != nil || got != want {
			t.Errorf("%s gives %+v, %v", word, got, err)
		}
	}
	for _, word := range []string{"", "-x", "../x", "a b", "conda:x[channel=evil]", "conda:evil/x", "x@1\n2"} {
		if got, err := Parse(word); err == nil {
			t.Errorf("%q is taken for %+v", word, got)
		}
	}
}
