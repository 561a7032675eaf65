package main

import (
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode/utf16"

	"github.com/git-omh/git-omh/testrepos"
)

func cleanCatalogue() testrepos.Files {
	return testrepos.Files{
		"settings.toml":   "idle_timeout = \"1h\"\n[use]\nrules = [\"café\"]\n",
		"rules/café.md":   "---\nnote: x\n---\nSay café.\n",
		"hooks/lint.json": "{\n\"on\": \"after-tool\", \"tools\": [\"edit\"],\n\"run\": \"true\"\n}\n",
		"mcp.json":        "{\"mcpServers\": {\n\"a\": {\"command\": \"npx\", \"args\": [\"é\"]}\n}}\n",
	}
}

func eachFile(save func(string) string) testrepos.Files {
	files := cleanCatalogue()
	for name, text := range files {
		files[name] = save(text)
	}
	return files
}

func withFiles(changed testrepos.Files) testrepos.Files {
	files := cleanCatalogue()
	maps.Copy(files, changed)
	return files
}

// Each way of saving a catalogue is edited and ejected, which reads all of it, and must give the clean one's files.
func TestInputAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	user := userWith(t, nil, testrepos.Files{"README.md": "x\n"})
	outcome := func(folder string, files testrepos.Files) string {
		catalogue, dir := filepath.Join(user.Home, folder), filepath.Join(user.Home, "ejected")
		if err := files.Write(catalogue); err != nil {
			t.Fatal(err)
		}
		defer os.RemoveAll(dir)
		user.Env = append(user.Env, "OMH_HOME="+catalogue)
		user.Run("config", "set", "cpus", "2")
		user.Run("config", "mcp", "add", "b", "node")
		result := user.Try("eject", "claude", dir)
		text := fmt.Sprint(result)
		for _, name := range []string{".mcp.json", ".claude/settings.json", ".claude/rules/01-café.md", ".claude/hooks/after-tool/lint.sh"} {
			content, err := os.ReadFile(filepath.Join(dir, name))
			text += string(content)
			if err != nil {
				t.Errorf("%s: %v: %s", folder, err, result.Stderr)
			}
		}
		return text
	}
	want := outcome("clean", cleanCatalogue())
	for name, files := range map[string]testrepos.Files{
		"CRLF":                eachFile(func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }),
		"byte-order mark":     eachFile(func(text string) string { return "\ufeff" + text }),
		"no final newline":    eachFile(func(text string) string { return strings.TrimSuffix(text, "\n") }),
		`a path, with: "é" '`: cleanCatalogue(),
		"UTF-16": eachFile(func(text string) string {
			encoded, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+text)))
			return string(encoded)
		}),
		"litter": withFiles(testrepos.Files{"rules/.DS_Store": "\x00", "rules/café.md~": "old", "hooks/.lint.json.swp": "\x00", "hooks/README.md": "x"}),
		"as meant": withFiles(testrepos.Files{
			"rules/café.md":   " \n---\nnote: x\n---\nSay café.\n",
			"settings.toml":   "use.rules = \"café\"\n",
			"hooks/lint.json": "// why\n{\"on\": \"After-Tool\", \"tools\": \"edit\", \"run\": \"true\",}",
			"mcp.json":        "{\"mcpServers\": {/* mine */ \"a\": {\"command\": \"npx\", \"args\": [\"é\",],},},}",
		}),
	} {
		if got := outcome(name, files); got != want {
			t.Errorf("%s gave\n%s\nand the clean files\n%s", name, got, want)
		}
	}
}

func TestBadInputIsRefusedByName(t *testing.T) {
	t.Parallel()
	user := userWith(t, nil, testrepos.Files{"README.md": "x\n"})
	large := strings.Repeat("#", 1<<20+1)
	for i, c := range []struct{ file, text, want string }{
		{"settings.toml", large, "limit of 1 MiB"},
		{"rules/a.md", large, "limit of 1 MiB"},
		{"hooks/a.json", large, "limit of 1 MiB"},
		{"settings.toml", "a = " + strings.Repeat("[", 65), "limit of 64"},
		{"hooks/a.json", strings.Repeat("[", 65), "limit of 64"},
		{"settings.toml", "use.rules = [" + strings.Repeat("'a',", 10_001) + "]", "limit of 10,000"},
		{"hooks/a.json", `{"hooks": {"Stop": []}}`, "git omh import"},
		{"hooks/a.json", "{\"on\": \"turn-end\", \"run\": \"make\u00a0test\"}", "no-break space"},
		{"settings.toml", "cpus\u00a0= 2", "no-break space"},
		{"mcp.json", "```json\n{}\n```", "Markdown fence"},
		{"settings.toml", "", "not a regular file"},
		{"mcp.json", "", "not a regular file"},
	} {
		catalogue := filepath.Join(user.Home, fmt.Sprint(i))
		path, err := filepath.Join(catalogue, c.file), testrepos.Files{c.file: c.text}.Write(catalogue)
		if c.text == "" && err == nil && os.Remove(path) == nil {
			err = syscall.Mkfifo(path, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		user.Env = append(user.Env, "OMH_HOME="+catalogue)
		got := user.Try("config")
		if got.Exit != 1 || !strings.Contains(got.Stderr, c.file) || !strings.Contains(got.Stderr, c.want) {
			t.Errorf("%s: want %q, got status %d and %s", c.file, c.want, got.Exit, got.Stderr)
		}
	}
}
