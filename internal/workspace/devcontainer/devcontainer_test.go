package devcontainer_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/workspace/devcontainer"
)

func read(t *testing.T, text string) devcontainer.Config {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/.devcontainer.json", []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return devcontainer.Read(compose.OnDisk(dir))
}

func TestAFeaturesVersionHoweverItIsGiven(t *testing.T) {
	for options, want := range map[string]string{
		`"22"`: "node@22", `{"version": 22.10}`: "node@22.10", `{}`: "node", `true`: "node", `{"version": null}`: "node",
		`false`: "", `{"version": "none"}`: "",
	} {
		got := ""
		for _, request := range read(t, `{"features": {"example.com/node:1": `+options+`}}`).Tools {
			got += request.String()
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", options, got, want)
		}
	}
}

func FuzzAFileSetsOnlyWhatItMay(f *testing.F) {
	f.Add(`{"image": "a", "containerEnv": {"A": "b"}, "postCreateCommand": {"a": ["b"], "c": "d"}, // e` + "\n}")
	f.Add(`{"build": {"dockerfile": ".devcontainer.json", "context": ".."}, "dockerComposeFile": "a"}`)
	f.Add(`{"features": {"a/node:1": {"version": "22"}, "npm:a": true}}`)
	f.Fuzz(func(t *testing.T, text string) {
		config := read(t, text)
		for _, assignment := range config.Settings.Assignments {
			if !slices.Contains([]string{"base_image", "env", "setup", "on_start"}, assignment.Key[0]) {
				t.Errorf("it sets %s", assignment.Key)
			}
		}
		for _, request := range config.Tools {
			if request.Foreign() {
				t.Errorf("it asks for %s, which needs trust", request)
			}
		}
		if build := config.Build; build != nil && (!filepath.IsLocal(build.File) || !filepath.IsLocal(build.Context)) {
			t.Errorf("it builds %s in %s", build.File, build.Context)
		}
	})
}
