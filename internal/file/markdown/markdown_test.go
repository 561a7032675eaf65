package markdown

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "500")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func documents(texts ...string) []Document {
	docs := make([]Document, len(texts))
	for i, text := range texts {
		docs[i] = Document{File: fmt.Sprint("doc", i), Skipped: 10, Text: text}
	}
	return docs
}

func TestMerge(t *testing.T) {
	const base = "# Go\n\n## Tests\n\nold\n\n### Slow\n\nskip\n\n## Style\n\ngofmt"
	for name, c := range map[string]struct{ in, want []string }{
		"overwrite takes subsections too": {
			[]string{base, "intro\n\n## tests <!-- omh:overwrite -->\n\nnew\n## Mine\n"},
			[]string{"# Go\n\n## Tests\n\nnew\n\n## Style\n\ngofmt\n", "intro\n\n## Mine\n"},
		},
		"append keeps text above subsections": {
			[]string{base, "## Tests\n<!-- omh:append -->\nmore\n\n### Fast\nrun"},
			[]string{"# Go\n\n## Tests\n\nold\n\nmore\n\n### Slow\n\nskip\n\n### Fast\nrun\n\n## Style\n\ngofmt\n", ""},
		},
		"marks nest": {
			[]string{base, "## Tests <!--omh:append-->\n### Slow <!-- OMH: Overwrite -->\n\nwait\n"},
			[]string{"# Go\n\n## Tests\n\nold\n\n### Slow\n\nwait\n\n## Style\n\ngofmt\n", ""},
		},
		"the later one wins": {
			[]string{
				"A\n===\none", "# A <!-- omh:overwrite -->\ntwo", "untouched\n\n\n",
				"A <!-- omh:overwrite -->\n=\nthree",
			},
			[]string{"A\n===\nthree\n", "", "untouched\n\n\n", ""},
		},
		"the same parent is preferred": {
			[]string{"# Go\n## T\ngo\n# Rust\n## T\nrust\n", "# Go\n## T <!-- omh:overwrite -->\nnew\n"},
			[]string{"# Go\n## T\nnew\n\n# Rust\n## T\nrust\n", "# Go\n"},
		},
		"code holds no headings and no marks": {
			[]string{"# A\n```\n# B\n```\n", "# A <!-- omh:overwrite -->\n`<!-- omh:append -->`\n\n" +
				"    # A <!-- omh:append -->\n"},
			[]string{"# A\n`<!-- omh:append -->`\n\n    # A <!-- omh:append -->\n", ""},
		},
	} {
		if got, err := Merge(documents(c.in...)); err != nil || !slices.Equal(got, documents(c.want...)) {
			t.Errorf("%s: got %#v, %v", name, got, err)
		}
	}
}

func TestABadMarkIsAnErrorWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n# Code <!-- omh:append -->":                   `doc1:12: omh:append matches no earlier section "# Code"`,
		"## A\n\n<!-- omh:append -->":                    `doc1:13: omh:append matches no earlier section "## A"`,
		"# A <!-- omh:overwite -->":                      "doc1:11: omh:overwite is not a mark",
		"# A\ntext\n\n<!-- omh:append -->":               "doc1:14: the mark omh:append has no heading of its own",
		"> # A <!-- omh:append -->":                      "doc1:11: the mark omh:append has no heading of its own",
		"# A <!-- omh:append -->\n<!-- omh:append -->\n": "doc1:12: the mark omh:append has no heading of its own",
	} {
		if _, err := Merge(documents("# A\n```\n# Code\n```\n", text)); err == nil || err.Error() != want {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestAppendingKeepsEveryParagraphAndNoMark(t *testing.T) {
	headings := rapid.SampledFrom([]string{"# A%s\n", "## B%s\n", "B%s\n---\n", "### C%s\n"})
	marks := rapid.SampledFrom([]string{"", " <!-- omh:append -->"})
	prose := func(docs []Document) (texts []string) {
		for _, doc := range docs {
			for _, paragraph := range Paragraphs(doc) {
				texts = append(texts, paragraph.Text)
			}
		}
		return slices.Sorted(slices.Values(texts))
	}
	rapid.Check(t, func(t *rapid.T) {
		texts := []string{"# A\n## B\n### C"}
		for d := range rapid.IntRange(1, 3).Draw(t, "documents") {
			var text strings.Builder
			for s := range rapid.IntRange(0, 5).Draw(t, "sections") {
				fmt.Fprintf(&text, "\n\n"+headings.Draw(t, "heading")+"rule %d.%d", marks.Draw(t, "mark"), d, s)
			}
			texts = append(texts, text.String())
		}
		merged, err := Merge(documents(texts...))
		if err != nil || slices.ContainsFunc(merged, hasMark) ||
			!slices.Equal(prose(merged), prose(documents(texts...))) {
			t.Fatalf("got %#v, %v", merged, err)
		}
	})
}

func TestEstimateSavings(t *testing.T) {
	got := EstimateSavings(documents("## Tests\n\nfirst rule\n", "## Tests\n\nsecond\n", "## Other\n"))
	if !slices.Equal(got.Headings, []string{"## Tests"}) || got.Append != len("## Tests\n") ||
		got.Overwrite != len("## Tests\n\nfirst rule\n") {
		t.Errorf("got %+v", got)
	}
}

func TestDuplicatesNameBothPlaces(t *testing.T) {
	const rule = "Run the whole suite before every commit."
	docs := documents("# T\n\nNote:\n\n"+rule+"\n",
		"Note:\n\n```\n"+rule+"\n```\n- Run the whole suite\n  before every commit.\n")
	want := []Duplicate{{Paragraph{"doc0", 15, rule}, Paragraph{"doc1", 16, rule}}}
	if got := Duplicates(docs[:1], docs[1]); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func FuzzMerge(f *testing.F) {
	f.Add("# A\n\ntext\n## B\n", "# A <!-- omh:append -->\nmore\n")
	f.Add("[x]: y\nA\n=\n- ## B\n", "A\n=\n<!-- omh:overwrite -->\n```\n# c\n```")
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, text := range []string{first, second} {
			if root, _ := outline(Document{Text: text}); !hasMark(Document{Text: text}) && root.text() != text {
				t.Fatalf("%q came back as %q", text, root.text())
			}
		}
		if merged, err := Merge(documents(first, second)); err == nil && len(merged) != 2 {
			t.Fatalf("got %#v", merged)
		}
	})
}
