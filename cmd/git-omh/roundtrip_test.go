package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/testrepos"
)

// A dialect is how one harness's users write their files. It owes nothing to the adapters.
type dialect struct {
	dir, rules, ejectedRules string
	// command and subagent return a file's extension and text. Codex has no commands of its own.
	command, subagent func(s *setup, name string) (extension, text string)
	settings, hooks   string
	// servers is the file that has them under serversKey, and ejectedServers where they come back.
	servers, ejectedServers, serversKey string
	server                              func(args []string) map[string]any
	events, tools                       []string
}

func dialects() map[string]dialect {
	markdown := func(fields ...string) func(*setup, string) (string, string) {
		return func(s *setup, name string) (string, string) {
			return ".md", s.saved("---\nname: " + name + "\ndescription: Helps.\n" + s.some(fields) + "---\n" + s.prose())
		}
	}
	inTOML := func(body string, fields ...string) func(*setup, string) (string, string) {
		return func(s *setup, name string) (string, string) {
			front := fmt.Sprintf("# mine\nname = %q\ndescription = 'Helps.'\n%s", name, s.some(fields))
			return ".toml", s.saved(front + s.encode(".toml", map[string]any{body: s.prose()}))
		}
	}
	local := func(args []string) map[string]any {
		return map[string]any{"command": "npx", "args": args, "env": map[string]string{"MODE": "a b"}}
	}
	return map[string]dialect{
		"claude": {
			dir: ".claude", rules: "CLAUDE.md", ejectedRules: "rules/01-claude.md",
			command:  markdown("argument-hint: [id] [a: b]", "allowed-tools: Bash(git:*)", "# a comment", "planted: 1"),
			subagent: markdown("tools: Read, mcp__a__b", "color: cyan", "model: for: you"),
			settings: "settings.json", hooks: "settings.json",
			servers: ".claude.json", ejectedServers: ".mcp.json", serversKey: "mcpServers", server: local,
			events: []string{"PreToolUse", "PostToolUse", "SessionStart", "Stop", "UserPromptSubmit", "PreCompact"},
			tools:  []string{"Bash", "Edit|Write", "Write", "mcp__.*"},
		},
		"codex": {
			dir: ".codex", rules: "AGENTS.md", ejectedRules: "AGENTS.md",
			subagent: inTOML("developer_instructions", `sandbox_mode = "read-only"`, `model = 'gpt'`),
			settings: "config.toml", hooks: "hooks.json",
			servers: ".codex/config.toml", ejectedServers: ".codex/config.toml", serversKey: "mcp_servers", server: local,
			events: []string{"PreToolUse", "PostToolUse", "SessionStart", "Stop", "UserPromptSubmit"},
			tools:  []string{"Bash", "apply_patch"},
		},
		"gemini": {
			dir: ".gemini", rules: "GEMINI.md", ejectedRules: "GEMINI.md",
			command:  inTOML("prompt", "planted = 1"),
			subagent: markdown("tools: [read_file, save_memory]", "temperature: 0.20"),
			settings: "settings.json", hooks: "settings.json",
			servers: ".gemini/settings.json", ejectedServers: ".gemini/settings.json", serversKey: "mcpServers",
			server: local,
			events: []string{"BeforeTool", "AfterTool", "SessionStart", "AfterAgent", "BeforeModel"},
			tools:  []string{"run_shell_command", "write_file|replace", "write_file"},
		},
		"opencode": {
			dir: ".config/opencode", rules: "AGENTS.md", ejectedRules: "AGENTS.md",
			command:  markdown("agent: build", "subtask: true"),
			subagent: markdown("mode: subagent", "permission:\n  bash: {\"git *\": allow}", "temperature: 0.10"),
			settings: "opencode.json",
			servers:  ".config/opencode/opencode.json", ejectedServers: ".config/opencode/opencode.json", serversKey: "mcp",
			server: func(args []string) map[string]any {
				return map[string]any{"type": "local", "command": append([]string{"npx"}, args...)}
			},
		},
	}
}

// A setup is a user's files for one harness, made at random. Paths start at the home.
type setup struct {
	dialect
	*rand.Rand
	t *testing.T
	// files must come back byte for byte, and each value in documents must be among those that do.
	files     testrepos.Files
	documents map[string]map[string]any
}

// prose is full of what some harness takes for a placeholder.
func (s *setup) prose() string {
	pieces := []string{
		"$ARGUMENTS", "$ARGUMENTS[0]", "$0", "$1", `\$2`, "$5.00", "`awk '{print $1}'`", "the `!` operator", "{{args}}",
		"!`git log`", "!{ls {a,b}}", "@{notes}", "\n```sh\necho $1 $@\n```\n", "\n---\n", "\n\n", "'''", `"""`, `\n`,
		"\t", "é ✓ 日本", "<!-- note -->", "\n# Title\n", "{{name}}", "${HOME}", "  \n",
	}
	words := []string{fmt.Sprint("Text ", s.Int())}
	for range s.IntN(12) {
		words = append(words, s.pick(pieces))
	}
	return strings.Join(words, " ") + " end"
}

func (s *setup) pick(choices []string) string { return choices[s.IntN(len(choices))] }

// some returns a random part of the lines.
func (s *setup) some(lines []string) (text string) {
	for _, line := range lines {
		if s.IntN(2) == 0 {
			text += line + "\n"
		}
	}
	return text
}

// saved returns a text as one editor or another saves it.
func (s *setup) saved(text string) string {
	return s.pick([]string{text, text + "\n\n", "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n")})
}

func (s *setup) encode(file string, document map[string]any) string {
	marshal := json.Marshal
	if path.Ext(file) == ".toml" {
		marshal = toml.Marshal
	}
	text, err := marshal(document)
	check(s.t, err)
	return string(text)
}

func (s *setup) set(file, key string, value any) {
	if s.documents[file] == nil {
		s.documents[file] = map[string]any{}
	}
	s.documents[file][key] = value
}

func (s *setup) addEntries() {
	for i := range 12 {
		name := fmt.Sprint("entry-", i)
		place := s.pick([]string{"", "git/", "a/b/"}) + name
		if s.command != nil {
			extension, text := s.command(s, name)
			s.files[path.Join(s.dir, "commands", place+extension)] = text
		}
		extension, text := s.subagent(s, name)
		s.files[path.Join(s.dir, "agents", place+"-file"+extension)] = text

		skill := path.Join(s.dir, "skills", name)
		s.files[skill+"/SKILL.md"] = s.saved("---\nname: " + name + "\ndescription: Helps.\n---\n" + s.prose())
		s.files[skill+"/data/blob.bin"] = "\x00\xff" + s.prose()
	}
}

func (s *setup) addDocuments() {
	servers, events := map[string]any{}, map[string][]any{}
	for i := range 4 {
		servers[fmt.Sprint("server-", i)] = s.server([]string{"-y", s.pick([]string{"a b", `"c"`, "--d=$1", "é"})})
		s.set(path.Join(s.dir, s.settings), fmt.Sprint("planted", i), map[string]any{"a.b": s.prose(), "n": []int{i}})
	}
	s.set(s.servers, s.serversKey, servers)
	if s.events == nil {
		return
	}
	for i := range 12 {
		command := s.pick([]string{
			"make lint%d || exit 2", "jq -r .tool_input.file_path | xargs gofmt%d", "[[ -e %d ]] && echo '$1'", "date +%d",
		})
		handler := map[string]any{"type": "command", "command": fmt.Sprintf(command, i), "timeout": 1000 * (i + 1)}
		event, group := s.pick(s.events), map[string]any{"hooks": []any{handler}}
		if strings.Contains(event, "Tool") {
			group["matcher"] = s.pick(s.tools)
		}
		events[event] = append(events[event], group)
	}
	s.set(path.Join(s.dir, s.hooks), "hooks", events)
}

func (s *setup) decode(file, text string) (document map[string]any) {
	unmarshal := json.Unmarshal
	if path.Ext(file) == ".toml" {
		unmarshal = toml.Unmarshal
	}
	check(s.t, unmarshal([]byte(text), &document))
	return document
}

// holds reports whether got has all that want has. It may have more keys, and more groups of hooks in any order.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		table, _ := got.(map[string]any)
		return !slices.ContainsFunc(slices.Collect(maps.Keys(want)), func(key string) bool {
			return !holds(table[key], want[key])
		})
	case []any:
		list, _ := got.([]any)
		if _, areGroups := want[0].(map[string]any); areGroups {
			return !slices.ContainsFunc(want, func(group any) bool {
				return !slices.ContainsFunc(list, func(other any) bool { return reflect.DeepEqual(other, group) })
			})
		}
	}
	return reflect.DeepEqual(got, want)
}

func TestImportAndThenEjectGivesEachEntryBack(t *testing.T) {
	t.Parallel()
	for harness, d := range dialects() {
		for seed := range uint64(2) {
			t.Run(fmt.Sprint(harness, "/", seed), func(t *testing.T) {
				s := &setup{d, rand.New(rand.NewPCG(seed, 15)), t, testrepos.Files{}, map[string]map[string]any{}}
				s.addEntries()
				s.addDocuments()
				rules := s.prose()
				written := testrepos.Files{path.Join(d.dir, d.rules): rules}
				maps.Copy(written, s.files)
				for file, document := range s.documents {
					written[file] = s.encode(file, document)
				}
				user, dir := userWith(t, nil, nil), t.TempDir()
				check(t, written.Write(user.Home))
				t.Log(user.Run("import", harness))
				user.Run("eject", harness, dir)

				ejected := func(file string) string {
					content, _ := os.ReadFile(filepath.Join(dir, file)) // an absent one matches nothing
					return string(content)
				}
				for file, text := range s.files {
					if got := ejected(file); got != text {
						t.Errorf("%s was %q, and came back as %q", file, text, got)
					}
				}
				if got := ejected(path.Join(d.dir, d.ejectedRules)); !strings.HasSuffix(got, "\n\n"+rules+"\n") {
					t.Errorf("the rules were %q, and came back as %q", rules, got)
				}
				for file := range s.documents {
					got := ejected(strings.Replace(file, d.servers, d.ejectedServers, 1))
					if !holds(s.decode(file, got), s.decode(file, written[file])) {
						t.Errorf("%s was\n%s\nand came back as\n%s", file, written[file], got)
					}
				}
			})
		}
	}
}
