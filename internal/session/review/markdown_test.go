package review

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/feature/guard"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/cost"
)

func TestTheAgentsTextIsOnlyEverCode(t *testing.T) {
	for _, around := range []string{"", "`", "``", "\n```\n", "\n````\n# ", "\r", "\\", "\x1b[2J", "\u202e", " "} {
		theirs := around + "![THEIRS](https://example.com/a) <b>THEIRS</b> @THEIRS" + around
		r := Summary{
			Task:    theirs,
			Files:   []gitops.FileChange{{Path: theirs}},
			Commits: []session.Commit{{Subject: theirs}},
			Verification: Verification{
				Failed,
				&Verdict{Checks: []Checked{{Name: theirs, Command: theirs, Output: theirs}}},
			},
			Risks:           []Risk{{Path: theirs}, {What: theirs}},
			Stats:           Stats{Bill: cost.Bill{Models: []cost.Model{{Name: theirs}}}},
			RefusedHosts:    []traffic.HostCount{{Host: theirs}},
			RefusedCommands: []guard.Refusal{{Reason: theirs}},
		}
		source := []byte(r.Markdown())
		inCode := 0
		parsed := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
		must(t, ast.Walk(parsed, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if block, ok := node.(*ast.FencedCodeBlock); ok && entering {
				inCode += strings.Count(string(block.Lines().Value(source)), "THEIRS")
			} else if span, ok := node.(*ast.Text); ok && entering && node.Parent().Kind() == ast.KindCodeSpan {
				inCode += strings.Count(string(span.Value(source)), "THEIRS")
			}
			return ast.WalkContinue, nil
		}))
		all := strings.Count(string(source), "THEIRS")
		if all == 0 || inCode != all || strings.ContainsAny(string(source), "\r\x1b\u202e") {
			t.Errorf("around %q, %d of %d are code:\n%s", around, inCode, all, source)
		}
	}
}
