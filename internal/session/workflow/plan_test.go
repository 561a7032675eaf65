package workflow

import (
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/session/headless"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

func TestAPromptIsFilledInOnce(t *testing.T) {
	steps := []settings.Step{{Check: "make"}, {Prompt: "first"}, {Prompt: "then {{previous}}"}}
	if got := prompt(steps, 1, "in", "") + "|" + prompt(steps, 2, "in", "{{input}}"); got != "first\n\nin|then {{input}}" {
		t.Errorf("with no mark for the input: %q", got)
	}
	steps[2].Prompt = "{{input}}, {{previous}}"
	if got := prompt(steps, 1, "in", "") + "|" + prompt(steps, 2, "{{previous}}", "said"); got != "first|{{previous}}, said" {
		t.Errorf("with one: %q", got)
	}
	long := prompt(steps, 2, strings.Repeat("i", headless.LongestTask-5), "what it said")
	if len(long) != headless.LongestTask || !strings.HasSuffix(long, "i, aid") {
		t.Errorf("%d bytes that end in %q", len(long), long[len(long)-10:])
	}
}
