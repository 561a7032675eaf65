package base

import (
	"strings"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/feature/distil"
	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/feature/guard"
	"github.com/git-omh/git-omh/internal/feature/handoff"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// Facts are what the manifest's content depends on.
type Facts struct {
	// Git is the value of the git setting.
	Git          string
	Remotes      []string
	DenyCommands []string
}

// Content is an entry as a launch uses it.
type Content struct {
	Text   string
	Hooks  []hooks.Hook
	Server []string
}

// Render fills in an entry's {{placeholders}}.
func (f Feature) Render(entry Entry, facts Facts) (Content, error) {
	rules := guard.Rules{Deny: facts.DenyCommands}
	for _, login := range f.Logins {
		rules.Logins = append(rules.Logins, paths.Home+strings.TrimPrefix(login, "~"))
	}
	fill := strings.NewReplacer("{{omh}}", paths.Omh, "{{git_dir}}", paths.GitDir, "{{refusals}}", paths.Refusals,
		"{{source_globs}}",
		"*"+strings.Join(lang.Extensions(), "|*"), "{{notice}}", strings.TrimSpace(f.Notice[facts.Git]),
		"{{git_flags}}", "--mode "+facts.Git+flags("--remote", facts.Remotes), "{{git_globs}}",
		strings.Join(guard.GitGlobs(facts.Git), "|"), "{{guard_flags}}",
		flags("--deny", rules.Deny)+flags("--login", rules.Logins), "{{guard_globs}}", strings.Join(rules.Globs(), "|"),
		"{{distil_globs}}", strings.Join(distil.Globs(), "|"), "{{record_task}}",
		handoff.Shell(handoff.Task, "OMH_PROMPT", ""), "{{record_command}}",
		handoff.Shell(handoff.Command, "OMH_TOOL_COMMAND", ""), "{{record_file}}",
		handoff.Shell(handoff.File, "OMH_TOOL_FILE", ""), "{{record_error}}",
		handoff.Shell(handoff.Error, "OMH_TOOL_COMMAND", "OMH_TOOL_ERROR")).Replace
	content := Content{Text: fill(entry.Text)}
	for _, word := range entry.Server {
		content.Server = append(content.Server, fill(word))
	}
	for _, source := range entry.Hooks {
		for _, field := range []*string{
			&source.Match, &source.Capture, &source.When, &source.Run, &source.Inject, &source.Refuse, &source.Rewrite,
			&source.Replace,
		} {
			*field = fill(*field)
		}
		hook, err := hooks.Own(entry.Name, source)
		if err != nil {
			return Content{}, err
		}
		content.Hooks = append(content.Hooks, hook)
	}
	return content, nil
}

func flags(name string, values []string) string {
	var words strings.Builder
	for _, value := range values {
		words.WriteString(" " + name + " " + hooks.Quote(value))
	}
	return words.String()
}
