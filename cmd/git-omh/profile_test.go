package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/testrepos"
)

func TestProfile(t *testing.T) { runScripts(t, "profile", nil) }

// userWith returns someone with a catalogue, in a repository of files.
func userWith(t *testing.T, catalogue, files testrepos.Files) *podtest.User {
	user := podtest.NewHostUser(t)
	if err := catalogue.Write(filepath.Join(user.Home, ".omh")); err != nil {
		t.Fatal(err)
	}
	if err := testrepos.Init(user.Dir, files); err != nil {
		t.Fatal(err)
	}
	return user
}

func TestTwentyUsesAtOnceLoseNone(t *testing.T) {
	t.Parallel()
	user := userWith(t, testrepos.Catalogue(20, 0), testrepos.Files{".omh/settings.toml": "[use]\nrules = [] # ours\n"})
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			if result := user.Try("use", "rules", fmt.Sprintf("rule-%04d", i)); result.Exit != 0 {
				t.Error(result.Stderr)
			}
		})
	}
	group.Wait()
	raw, _ := os.ReadFile(filepath.Join(user.Dir, ".omh/settings.toml"))
	if text := string(raw); strings.Count(text, `"rule-`) != 20 || !strings.Contains(text, "# ours") {
		t.Errorf("the settings are:\n%s", text)
	}
}

func TestEachEntrysRemoveCommandRemovesIt(t *testing.T) {
	t.Parallel()
	user := userWith(t, nil, testrepos.Files{"README.md": "x\n"})
	for _, feature := range base.Features() {
		for _, entry := range feature.Entries {
			t.Run(entry.Name, func(t *testing.T) {
				defer user.Git("clean", "-dfq")
				defer os.Remove(filepath.Join(user.Home, ".omh", "settings.toml"))
				planned := func() bool {
					return slices.ContainsFunc(
						strings.Split(user.Run("claude", "--dry-run"), "\n"),
						func(line string) bool {
							words := strings.Fields(line)
							return len(words) > 1 && words[1] == entry.Name
						},
					)
				}
				if !planned() {
					t.Fatal("it is not in the plan to begin with")
				}
				user.Run(strings.Fields(strings.TrimPrefix(entry.Remove, "git omh "))...)
				if planned() {
					t.Errorf("it is still in the plan after %s", entry.Remove)
				}
			})
		}
	}
}
