package base_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/feature/guard"
	"github.com/git-omh/git-omh/internal/feature/handoff"
	"github.com/git-omh/git-omh/internal/session/cost"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// TestMain lets the test binary stand in for omh's guard.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "guard" {
		os.Exit(guard.Main(os.Args[2:]))
	}
	m.Run()
}

func TestEveryEntryMakesItsCase(t *testing.T) {
	var names []string
	for _, feature := range base.Features() {
		if feature.Version != 1 || feature.Name == "" || feature.Summary == "" || len(feature.Entries) == 0 {
			t.Errorf("the feature %q lacks its version, name, summary or entries", feature.Name)
		}
		for _, e := range feature.Entries {
			fields := map[string]string{
				"name":          e.Name,
				"kind":          e.Kind,
				"feature":       e.Feature,
				"because":       e.Because,
				"remove":        e.Remove,
				"instead_of":    e.InsteadOf,
				"measured.paid": e.Measured.Paid,
				"measured.note": e.Measured.Note,
			}
			for field, value := range fields {
				if strings.TrimSpace(value) == "" {
					t.Errorf("%s: %s has no %s", feature.Name, e.Name, field)
				}
			}
			content := map[string]bool{"rules": e.Text != "", "hooks": e.Hooks != nil, "mcp": e.Server != nil}
			for kind, has := range content {
				if has != (kind == e.Kind) {
					t.Errorf("%s is of the kind %s, and its content for %s doesn't agree", e.Name, e.Kind, kind)
				}
			}
			if slices.Contains(names, strings.ToLower(e.Name)) {
				t.Errorf("two entries are named %s", e.Name)
			}
			names = append(names, strings.ToLower(e.Name))
		}
	}
}

// A rendering is the most that an entry says under any setting, and when.
type rendering struct {
	bytes int
	paid  string
	// captured says that all of the text comes from a program, which has a test of its own.
	captured bool
}

func render(t *testing.T, feature base.Feature, entry base.Entry) rendering {
	r := rendering{paid: "never"}
	for _, git := range []string{guard.GitOff, guard.GitPrivate} {
		content, err := feature.Render(entry, base.Facts{Git: git})
		if err != nil {
			t.Fatal(err)
		}
		texts := append([]string{content.Text}, content.Server...)
		if entry.Kind != "hooks" {
			r = rendering{max(r.bytes, len(content.Text)), "always", content.Server != nil}
		}
		for _, hook := range content.Hooks {
			texts = append(texts, hook.Capture, hook.When, hook.Body)
			code := []string{hook.Capture, hook.When}
			if hook.Action != hooks.Inject && hook.Action != hooks.Refuse {
				code = append(code, hook.Body)
			}
			if err := hooks.CheckShell(strings.Join(code, "\n")); err != nil {
				t.Errorf("%s: %v", entry.Name, err)
			}
			if hook.Action != hooks.Inject && hook.Action != hooks.Refuse {
				continue
			}
			r.paid = "call"
			if hook.On == hooks.SessionStart {
				r.paid = "start"
			}
			if size := cost.OfText(hook.Body); size.Bytes == nil {
				r.captured = true
			} else {
				r.bytes = max(r.bytes, *size.Bytes)
			}
		}
		if all := strings.Join(texts, "\n"); strings.Contains(all, "{{") {
			t.Errorf("%s has a placeholder that nothing fills:\n%s", entry.Name, all)
		}
	}
	return r
}

func TestMeasuredSizesAreTheRenderedOnes(t *testing.T) {
	for _, feature := range base.Features() {
		for _, entry := range feature.Entries {
			got, said := render(t, feature, entry), entry.Measured
			if got.paid != said.Paid || got.captured && said.Bytes == 0 || !got.captured && got.bytes != said.Bytes {
				t.Errorf("%s renders as %+v, and the manifest says %d bytes, paid %s",
					entry.Name, got, said.Bytes, said.Paid)
			}
		}
	}
}

func TestCapturedTextStaysWithinItsMeasure(t *testing.T) {
	if entry, _ := base.FindEntry("handoff-restore"); entry.Measured.Bytes != handoff.MaxBlock {
		t.Errorf("a handoff has up to %d bytes, and the manifest says %d", handoff.MaxBlock, entry.Measured.Bytes)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	longest := exec.Command(self, "guard", "git reset --hard "+strings.Repeat("x", 1000))
	longest.Env = []string{"HOME=" + t.TempDir()}
	reason, err := longest.Output()
	if entry, _ := base.FindEntry("command-guard"); err != nil ||
		len(strings.TrimSpace(string(reason))) != entry.Measured.Bytes {
		t.Errorf("the guard's longest reason has %d bytes, and the manifest says %d: %v",
			len(strings.TrimSpace(string(reason))), entry.Measured.Bytes, err)
	}
}

func TestTheGuardKnowsEveryHarnessLogin(t *testing.T) {
	all, err := adapters.All(home.Home{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	feature, _ := base.FindFeature("guard")
	for _, adapter := range all {
		if login := adapter.Login; login != nil && login.Path != "" && !slices.Contains(feature.Logins, login.Path) {
			t.Errorf("%s keeps its login in %s, which guard.toml doesn't list", adapter.Name, login.Path)
		}
	}
}
