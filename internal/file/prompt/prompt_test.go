package prompt_test

import (
	"slices"
	"testing"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/file/prompt"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

func syntaxOf(t *testing.T, harness string) prompt.Syntax {
	t.Helper()
	adapter, err := adapters.Load(home.Home{Dir: t.TempDir()}, harness)
	if err != nil {
		t.Fatal(err)
	}
	return adapter.Commands.Syntax
}

func TestOnlyAPlaceholderIsTranslated(t *testing.T) {
	claude, gemini := syntaxOf(t, "claude"), syntaxOf(t, "gemini")
	for _, c := range []struct {
		written, want string
		doubts        []string
	}{
		{written: "Fix $ARGUMENTS in $0", want: "Fix {{args}} in [argument 1]"},
		{written: "Use $ARGUMENTS[1]", want: "Use [argument 2]"},
		{written: "It costs $5.00 or $100", want: "It costs $5.00 or $100"},
		{written: `Keep \$1`, want: "Keep $1"},
		{written: "See !`git log`", want: "See !{git log}"},
		{written: "Avoid the `!` operator and `?.`", want: "Avoid the `!` operator and `?.`"},
		{written: "Wow!`not run`", want: "Wow!`not run`"},
		{written: "`awk '{print $1}'`", want: "`awk '{print $1}'`", doubts: []string{"$1"}},
		{written: "```sh\necho $1\n```", want: "```sh\necho $1\n```", doubts: []string{"$1"}},
		{written: "Spend $7 at most", want: "Spend $7 at most", doubts: []string{"$7"}},
	} {
		parsed := claude.Parse(c.written, prompt.Hints{})
		got, _ := gemini.Spell(parsed)
		if got != c.want || !slices.Equal(parsed.Doubts, c.doubts) {
			t.Errorf("%q became %q with the doubts %q, want %q and %q", c.written, got, parsed.Doubts, c.want, c.doubts)
		}
	}
}

func FuzzParsingLosesNoText(f *testing.F) {
	for _, seed := range []string{"$0 \\$1 $5.00", "!`a $1` `!` x`", "```!\nls $ARGUMENTS[2]\n```", "!`", "\\\\$0 $"} {
		f.Add(seed)
	}
	syntax := adapters.CatalogueAdapter().Commands.Syntax
	f.Fuzz(func(t *testing.T, written string) {
		if got := syntax.Parse(written, prompt.Hints{}).Renumbered(*syntax.FirstArgument); got != written {
			t.Errorf("%q came back as %q", written, got)
		}
	})
}
