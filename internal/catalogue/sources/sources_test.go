package sources

import (
	"path/filepath"
	"testing"

	"github.com/git-omh/git-omh/compose"
)

func TestOnlyPlainTransportsPass(t *testing.T) {
	for address, allowed := range map[string]bool{
		"https://example.com/a/b.git": true, "git@example.com:a/b": true, "ssh://git@[::1]:22/b": true, "../b": true,
		"/srv/a::b":      true,
		"ext::sh -c [x]": false, "fd::3": false, "helper://example.com/b": false, "-uprogram": false,
		"ssh://-oProxyCommand=x/b": false, "git@-oProxyCommand=x:b": false, "https://example.com/b\n": false,
		"https://me:pw@example.com/b": false,
	} {
		if err := (Source{Name: "b", URL: address}).check(); (err == nil) != allowed {
			t.Errorf("%q: %v", address, err)
		}
	}
}

// git itself would not make such a tree, but a server can send one.
func TestNoPathLeavesASkill(t *testing.T) {
	for _, path := range []string{"s/../../x", "s/.git/config", "s/.GIT/config"} {
		s := survey{top: ".", tree: &tree{files: []treeFile{
			{path: "s/SKILL.md", mode: "100644"},
			{path: path, mode: "100644"},
		}}}
		if chosen := s.withoutFaults(s.candidates()); len(chosen) != 0 || len(s.refused) != 1 {
			t.Errorf("%s: took %v, and said %v", path, chosen, s.refused)
		}
	}
}

func FuzzLock(f *testing.F) {
	const pin = "[[source]]\ncommit = '0123456789012345678901234567890123456789'\n[[source.entry]]\n"
	for _, seed := range []string{
		"", "version = 2", pin + "kind = 'skills'\nname = 'a'", pin + "kind = 'hooks'\nname = 'a'",
		pin + "kind = 'rules'\nname = '../a'",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lock, _ := parseLock(text, LockFile)
		for _, pin := range lock.Pins {
			for _, entry := range pin.Entries {
				if file := entry.Kind.File(entry.Name); !filepath.IsLocal(file) || entry.Kind == compose.Hooks ||
					entry.Kind == compose.MCP {
					t.Fatalf("the lock may write %s", file)
				}
			}
		}
	})
}
