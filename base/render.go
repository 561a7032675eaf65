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

// placeholders work each value out when it is asked for, since most entries name few and some are costly.
func (f Feature) placeholders(facts Facts) map[string]func() string {
	rules := guard.Rules{Deny: facts.DenyCommands}
	for _, login := range f.Logins {
		rules.Logins = append(rules.Logins, paths.Home+strings.TrimPrefix(login, "~"))
	}
	return map[string]func() string{
		"omh":            func() string { return paths.Omh },
		"git_dir":        func() string { return paths.GitDir },
		"refusals":       func() string { return paths.Refusals },
		"notice":         func() string { return strings.TrimSpace(f.Notice[facts.Git]) },
		"source_globs":   func() string { return "*" + strings.Join(lang.Extensions(), "|*") },
		"git_flags":      func() string { return "--mode " + facts.Git + flags("--remote", facts.Remotes) },
		"git_globs":      func() string { return strings.Join(guard.GitGlobs(facts.Git), "|") },
		"guard_flags":    func() string { return flags("--deny", rules.Deny) + flags("--login", rules.Logins) },
		"guard_globs":    func() string { return strings.Join(rules.Globs(), "|") },
		"distil_globs":   func() string { return strings.Join(distil.Globs(), "|") },
		"record_task":    func() string { return handoff.Shell(handoff.Task, "OMH_PROMPT", "") },
		"record_command": func() string { return handoff.Shell(handoff.Command, "OMH_TOOL_COMMAND", "") },
		"record_file":    func() string { return handoff.Shell(handoff.File, "OMH_TOOL_FILE", "") },
		"record_error":   func() string { return handoff.Shell(handoff.Error, "OMH_TOOL_COMMAND", "OMH_TOOL_ERROR") },
	}
}

// expand replaces each {{NAME}} of text. A value is not searched in its turn, since it may hold the user's words.
func expand(text string, placeholders map[string]func() string) string {
	before, rest, found := strings.Cut(text, "{{")
	if !found {
		return text
	}
	name, after, _ := strings.Cut(rest, "}}")
	return before + placeholders[name]() + expand(after, placeholders)
}

// Render fills in an entry's {{placeholders}}.
func (f Feature) Render(entry Entry, facts Facts) (Content, error) {
	placeholders := f.placeholders(facts)
	fill := func(text string) string { return expand(text, placeholders) }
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
