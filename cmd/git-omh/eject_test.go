package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

// Each harness is started as eject says, on the host, after the catalogue is gone.
func TestAnEjectedProfileWorksWithoutOmh(t *testing.T) {
	t.Parallel()
	for _, name := range provedHarnesses() {
		t.Run(name, func(t *testing.T) { expectEjectionWorks(t, name) })
	}
}

func expectEjectionWorks(t *testing.T, name string) {
	t.Parallel()
	started := filepath.Join(t.TempDir(), "started")
	server, _ := json.Marshal(
		map[string]any{
			"command": "sh",
			"args":    []string{"-c", `printf %s "$GREETING" >` + started},
			"env":     map[string]string{"GREETING": "${GREETING}"},
		},
	)
	user := userWith(t, testrepos.Files{
		"rules/mine.md":          "TEXT-RULE\n",
		"skills/review/SKILL.md": "---\nname: review\ndescription: TEXT-SKILL\n---\nReview it.\n",
		"subagents/scout.md":     "---\nname: scout\ndescription: TEXT-SUBAGENT\n---\nLook around.\n",
		"hooks/hello.json":       `{"on": "session-start", "capture": "cat \"$OMH_PROJECT_DIR/greeting\"", "inject": "$OMH_CAPTURE"}`,
		"mcp.json":               `{"mcpServers": {"greeter": ` + string(server) + `}}`,
	}, testrepos.Files{"AGENTS.md": "TEXT-PROJECT\n", "greeting": "TEXT-HOOK\n"})
	model := user.Model(scripted.Say("done"))
	dir := filepath.Join(t.TempDir(), "my profile")
	var report struct{ Start string }
	if err := json.Unmarshal([]byte(user.Run("eject", name, dir, "--json")), &report); err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(filepath.Join(user.Home, ".omh")); err != nil {
		t.Fatal(err)
	}

	setup := ownSetups(model.URL)[name]
	words, err := shell.Fields(report.Start, nil)
	if err != nil {
		t.Fatal(err)
	}
	setup.env, setup.args = append(setup.env, words[0], "GREETING=hello"), append(words[2:], setup.args...)
	if name == "codex" {
		setup.args = append(
			[]string{"--dangerously-bypass-hook-trust", "--disable=omit_skill_descriptions"},
			setup.args...)
	}
	for file, own := range setup.files {
		addSettings(t, filepath.Join(dir, file), own)
	}
	runByItself(t, user, model, name, setup)

	requests := model.Conversation()
	if len(requests) == 0 {
		t.Fatal("nothing reached the model")
	}
	wanted := map[string]int{"TEXT-RULE": 1, "TEXT-PROJECT": 1, "TEXT-SKILL": 1, "TEXT-SUBAGENT": 1, "TEXT-HOOK": 1, "Rules from omh": 0}
	if name == "pi" {
		wanted["TEXT-SUBAGENT"] = 0
	}
	for text, want := range wanted {
		if got := requests[0].Count(text); got != want {
			t.Errorf("%q reached the model %d times, want %d", text, got, want)
		}
	}
	if got, _ := os.ReadFile(started); string(got) != "hello" {
		t.Errorf("the server was given %q", got)
	}
}

// addSettings joins someone's own settings, which point at the model, to an ejected file.
func addSettings(t *testing.T, path, own string) {
	ejected, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		check(t, os.WriteFile(path, []byte(own), 0o644))
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	joined := own + "\n" + string(ejected)
	if filepath.Ext(path) == ".json" {
		joined = strings.TrimSuffix(own, "}") + "," + strings.TrimPrefix(string(ejected), "{")
	}
	if err := os.WriteFile(path, []byte(joined), 0o644); err != nil {
		t.Fatal(err)
	}
}
