package main

import (
	"testing"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/testrepos"
)

func TestCompletionWorksAfterGitOmh(t *testing.T) {
	podtest.Slow(t, "needs zsh and fish")
	u := userWithRepo(t, nil)
	u.Run("claude", "-s", "fix-login", "--", "--version")
	check(t, testrepos.Files{
		".omh/skills/code-review/SKILL.md": "---\nname: code-review\ndescription: Reviews.\n---\n",
		".bashrc":                          "source /usr/share/bash-completion/completions/git\nsource <(git omh completion bash)\nPS1='ready> '\n",
		".zshrc":                           "fpath=(~/.zfunc $fpath)\nautoload compinit && compinit -u -D\nPS1='ready> '\n",
		".zfunc/_git-omh":                  u.Run("completion", "zsh"),
		".config/fish/config.fish":         "function fish_prompt; echo 'ready> '; end\nset fish_autosuggestion_enabled 0\n",
		".config/fish/conf.d/git-omh.fish": u.Run("completion", "fish"),
		".local/share/fish/generated_completions/.keep": "",
	}.Write(u.Home))

	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			cmd := u.Command(shell, "-i")
			cmd.Env = append(cmd.Env, "TERM=xterm", "LANG=C.UTF-8")
			window := ptytest.Open(t, cmd)
			window.Expect("ready>")
			// Each line does its job only if every word has been completed.
			window.Press("git omh s pat\tfix-l\t--js\t\r")
			window.Expect(`"session": "fix-login"`)
			window.Press("git omh us\tsk\tcode-\t--loc\t--json\r")
			window.Expect("using the skill code-review")
		})
	}
}
