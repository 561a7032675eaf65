package compose_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/testrepos"
)

// composed resolves a catalogue, whose settings.toml selects from it, for a repository.
func composed(t *testing.T, catalogue, repo testrepos.Files) (*compose.Profile, error) {
	t.Helper()
	user, top := t.TempDir(), t.TempDir()
	h := home.Home{User: user, Dir: filepath.Join(user, ".omh")}
	if err := errors.Join(catalogue.Write(h.Dir), repo.Write(top)); err != nil {
		t.Fatal(err)
	}
	resolved, _, _ := workspace.Personal(h)
	profile, err := compose.Compose(compose.Input{Home: h, Settings: resolved, Repo: compose.OnDisk(top)})
	projectErr := profile.AddProjectRules(compose.ProjectSource{
		Worktree:      compose.OnDisk(top),
		Checkout:      compose.OnDisk(top),
		DefaultBranch: func() (string, func(string) (gitops.Blob, error), error) { return "", nil, nil },
	})
	return profile, errors.Join(err, projectErr)
}

func states(profile *compose.Profile, kind compose.Kind) []string {
	var all []string
	for _, entry := range profile.Entries {
		if entry.Kind == kind && entry.Tier != compose.FromOmh {
			all = append(all, fmt.Sprintf("%s %s %s", entry.Name, entry.Tier, entry.State))
		}
	}
	return all
}

func TestSelectionOrdersRulesAndAccountsForEach(t *testing.T) {
	profile, err := composed(t, testrepos.Files{
		"settings.toml": "[use]\nrules = ['z', 'gone', 'a']\n",
		"rules/a.md":    "A",
		"rules/m.md":    "M",
		"rules/z.md":    "Z",
	}, testrepos.Files{"AGENTS.md": "P"})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"z catalogue on", "gone  missing", "a catalogue on", "m catalogue off"}
	if got := states(profile, compose.Rules); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for i, text := range []string{"Z", "A", "P"} {
		if profile.Rules[i].Text != text {
			t.Errorf("rule %d is %q, want %q", i, profile.Rules[i].Text, text)
		}
	}
}

func TestARepositorysHookReplacesTheCatalogues(t *testing.T) {
	profile, err := composed(t,
		testrepos.Files{"hooks/vet.json": `{"on": "turn-end", "run": "mine"}`},
		testrepos.Files{".omh/hooks/vet.json": `{"on": "turn-end", "run": "theirs"}`})
	if hooks := profile.ProjectHooks(); err != nil || len(hooks) != 1 || hooks[0].Body != "theirs" {
		t.Errorf("got %v, %v", hooks, err)
	}
}

func TestEveryFaultIsReportedBesideWhatIsValid(t *testing.T) {
	profile, err := composed(t, testrepos.Files{
		"hooks/broken.json":  "{",
		"rules/git-rules.md": "Mine.",
		"commands/fine.md":   "Fine.",
	}, nil)
	for _, file := range []string{"broken.json", "git-rules.md"} {
		if !strings.Contains(fmt.Sprint(err), file) {
			t.Errorf("%s is not named in: %v", file, err)
		}
	}
	if len(profile.Commands) != 1 {
		t.Errorf("got the commands %v", profile.Commands)
	}
}
