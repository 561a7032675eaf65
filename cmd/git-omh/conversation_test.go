package main

import (
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

// converse launches on a terminal, stops the pod once reply has appeared, and returns the model's last request.
func converse(t *testing.T, u *podtest.User, model *scripted.Server, reply string, args ...string) scripted.Request {
	t.Helper()
	window := ptytest.Open(t, u.Omh(args...))
	window.Expect(reply)
	awaitState(t, u, "waiting")
	window.Press("\x1d")
	window.ExpectExit(0)
	u.Run("s", "down")
	requests := model.Conversation()
	return requests[len(requests)-1]
}

func TestEachHarnessResumesAHeadlessRunWithAPrompt(t *testing.T) {
	t.Parallel()
	for harness, flags := range map[string][]string{
		"codex": nil, "gemini": {"--model=gemini-2.5-pro"}, "opencode": nil,
	} {
		t.Run(harness, func(t *testing.T) {
			u := userWithRepo(t, nil)
			model := u.Model(scripted.Say("FIRST-REPLY"), scripted.Say("SECOND-REPLY"))
			launch := append([]string{harness}, flags...)
			u.Run(append(launch, "FIRST-PROMPT")...)
			last := converse(t, u, model, "SECOND-REPLY", append(launch, "SECOND-PROMPT")...)
			if !strings.Contains(last.Prompt, "FIRST-PROMPT") || !strings.Contains(last.Prompt, "SECOND-PROMPT") {
				t.Errorf("the model was told: %s", last.Prompt)
			}
		})
	}
}

func TestAConversationGoesOnInItsForkAndFromAnotherFolder(t *testing.T) {
	u := userWithRepo(t, testrepos.Files{"sub/file.txt": "text\n"})
	model := u.Model(scripted.Say("FIRST-REPLY"), scripted.Run("pwd"), scripted.Say("SECOND-REPLY"))
	top := u.Dir
	u.Dir += "/sub"
	converse(t, u, model, "FIRST-REPLY", "claude", "FIRST-PROMPT")

	u.Dir = top
	u.Run("s", "fork", "--as", "twin")
	last := converse(t, u, model, "SECOND-REPLY", "claude", "-s", "twin", "SECOND-PROMPT")
	if last.Results[0].Text != "/work/sub" || !strings.Contains(last.Prompt, "SECOND-PROMPT") {
		t.Errorf("the fork ran in %s, and was told: %s", last.Results[0].Text, last.Prompt)
	}

	last = converse(t, u, model, "FIRST-REPLY", "claude", "-s", "twin", "--fresh", "THIRD-PROMPT")
	if last.Turn != 0 || !strings.Contains(last.Prompt, "THIRD-PROMPT") {
		t.Errorf("a fresh conversation had %d replies, and the prompt %s", last.Turn, last.Prompt)
	}
}
