package devcontainer

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/tool"
)

// words is one string or a list of them.
type words []string

func (w *words) UnmarshalJSON(text []byte) error {
	var one string
	if json.Unmarshal(text, &one) == nil {
		*w = words{one}
		return nil
	}
	return json.Unmarshal(text, (*[]string)(w))
}

// A command is shell code. The file gives it as that, as a program's arguments, or as an object of commands.
type command string

func (c *command) UnmarshalJSON(text []byte) error {
	var argv []string
	var named map[string]command
	switch {
	case json.Unmarshal(text, (*string)(c)) == nil:
	case json.Unmarshal(text, &argv) == nil:
		*c = command(notice.ShellCode(argv...))
	default:
		if err := json.Unmarshal(text, &named); err != nil {
			return err
		}
		var all []command
		for _, name := range slices.Sorted(maps.Keys(named)) {
			all = append(all, named[name])
		}
		*c = command(inOrder(all...))
	}
	return nil
}

// inOrder runs each command in a shell of its own, and stops at the first that fails.
func inOrder(commands ...command) string {
	commands = slices.DeleteFunc(commands, func(c command) bool { return c == "" })
	if len(commands) == 1 {
		return string(commands[0])
	}
	var steps []string
	for _, c := range commands {
		steps = append(steps, notice.ShellCode("sh", "-c", string(c)))
	}
	return strings.Join(steps, " && ")
}

// featureOptions are a feature's version, which the file gives bare or in an object.
type featureOptions struct{ version string }

func (o *featureOptions) UnmarshalJSON(text []byte) error {
	var options struct{ Version json.RawMessage }
	if json.Unmarshal(text, &options) == nil {
		text = options.Version
	}
	switch version := strings.Trim(string(text), `"`); version {
	case "true", "null", "os-provided":
	case "false":
		o.version = "none"
	default:
		o.version = version
	}
	return nil
}

func (r *reader) readFeatures(features map[string]featureOptions) {
	others := map[string]string{
		"github-cli": "gh", "git-lfs": "git-lfs", "terraform": "terraform", "php": "php", "hugo": "hugo",
		"deno": "deno", "bun": "bun", "pnpm": "pnpm", "shellcheck": "shellcheck", "pre-commit": "pre-commit",
	}
	for _, id := range slices.Sorted(maps.Keys(features)) {
		name, _, _ := strings.Cut(path.Base(id), ":")
		name, _, _ = strings.Cut(name, "@")
		request, err := tool.New(cmp.Or(others[name], name), features[id].version, r.label)
		switch {
		case name == "git" || name == "common-utils" || request.Version == "none": // every pod has these
		case err == nil && (others[name] != "" || tool.Define(name).Known):
			r.config.Tools = append(r.config.Tools, request)
		default:
			r.leave("no tool stands in for the feature", name)
		}
	}
}
