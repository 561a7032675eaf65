package screen_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/pod/screen"
)

func TestTheGuardKeepsThePodFromTheClipboardAndFromFiles(t *testing.T) {
	file := filepath.Join(t.TempDir(), "private")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	copying := func(text string) string {
		return "\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(text)) + "\a"
	}
	cases := map[string]string{
		"a\x1b]52;c;?\ab":                    "ab",
		"a\x1b]052;c;?\x1b\\b":               "ab",
		"a\x1b\x00]5\x002;c;?\ab":            "a\x00b",
		"a\u009d52;c;?\a":                    "a52;c;?\a",
		"a\x9d52;c;?\a":                      "a\ufffd52;c;?\a",
		"\x1b\x1b]7;x\a]52;c;?\a":            "]52;c;?\a",
		"\x1b]0;title\x1b]52;c;?\a":          "",
		"\x1bPtmux;\x1b\x1b]52;c;?\a\x1b\\":  "\x1b\\",
		"\x1b]5522;type=read\x1b\\":          "",
		"\x1b]1337;RequestUpload=format=x\a": "",
		"\x1bP@kitty-cmd{}\x1b\\":            "",
		"\x1b_Ga=T,t=f;L2E=\x1b\\":           "",
		copying(file):                        "",
		copying("'" + file + "'\n"):          "",
		copying("/not/there/yet " + file):    "",
		copying("\x01" + file):               "",
	}
	for _, harmless := range []string{
		"é世\r\n\x1b[1;31m\x1b7\x1b(B", "\x1b]0;títle\a", "\x1b]11;?\x1b\\", "\x1b]8;;https://example.com\x1b\\",
		"\x1b]9;4;1;50\a", "\x1bP+q4d73\x1b\\", "\x1b_Ga=T,t=d;AAAA\x1b\\", copying("an answer\nwith " + file),
	} {
		cases[harmless] = harmless
	}
	for output, want := range cases {
		for _, size := range []int{1, len(output)} {
			var got strings.Builder
			guard := screen.Guard{Out: &got}
			for piece := range slices.Chunk([]byte(output), size) {
				_, _ = guard.Write(piece)
			}
			if got.String() != want {
				t.Errorf("%q in pieces of %d became %q, want %q", output, size, got.String(), want)
			}
		}
	}
}
