package textfile

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/internal/notice"
)

// pasted are the marks that text picks up in a web page or a chat, and what to do about each.
func pasted() [][2]string {
	return [][2]string{
		{"```", "remove the Markdown fence around it"},
		{"\u00a0", "that line has a no-break space; type a plain one in its place"},
		{"\u201c", "that line has curly quotes; type straight ones in their place"},
	}
}

// SyntaxHint is the way out of a syntax error on a line of text: usual, unless the line shows signs of pasting.
func SyntaxHint(text string, line int, usual string) string {
	lines := strings.Split(text, "\n")
	for _, sign := range pasted() {
		if 0 < line && line <= len(lines) && strings.Contains(lines[line-1], sign[0]) {
			return sign[1]
		}
	}
	return usual
}

// TOMLError places what the TOML decoder said about the file called label.
func TOMLError(err error, label string) *notice.Error {
	line := 0
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = placed.Position()
	}
	return notice.Errorf("not valid TOML: %s", strings.TrimPrefix(err.Error(), "toml: ")).At(label, line)
}
