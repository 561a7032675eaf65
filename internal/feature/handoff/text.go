package handoff

import (
	"regexp"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

const ellipsis = "…"

// setup matches a leading cd or assignment. It is a pattern and not a shell parse
// because the journal cuts long commands short, and those no longer parse.
var setup = sync.OnceValue(func() *regexp.Regexp {
	const (
		word = `(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^)]*\)|\\.|[^\s;&|'"\\])`
		then = `[ \t]*(?:&&|;|\n|$)`
	)
	return regexp.MustCompile(
		`^(?:\s*(?:cd(?:[ \t]+` + word + `+)*` + then + `|(?:export +)?[A-Za-z_]\w*=` + word + `*(?:` + then + `|[ \t])))+`,
	)
})

// distilRunner is what distil puts before a command, which some harnesses report as part of it.
const distilRunner = paths.Omh + " guest distil run "

func withoutSetup(command string) string {
	command = strings.ReplaceAll(command, distilRunner, "")
	return strings.TrimSpace(command[len(setup().FindString(command)):])
}

var (
	colour    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`) })
	complaint = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^.*(?:error\b|\bfail|fatal|panic|exception|not found|denied|\.\w+:\d+:).*$`)
	})
	exitStatus = sync.OnceValue(
		func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\s*(?:error: )?exit code:? \d+\n`) })
)

// tellingLine picks the first line of output that complains, or else the last line.
// It redacts first, since one line of a private key doesn't look like a secret.
func tellingLine(output string) string {
	output = strings.TrimSpace(redact.Text(colour().ReplaceAllString(output, "")))
	output = output[len(exitStatus().FindString(output)):]
	if line := complaint().FindString(output); line != "" {
		return line
	}
	return output[strings.LastIndexByte(output, '\n')+1:]
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func printable(text string) string {
	return notice.EscapeLine(oneLine(redact.Text(clip(text, maxField))))
}

// clean makes text one redacted, printable line of at most limit bytes.
func clean(text string, limit int) string {
	text = printable(text)
	if len(text) > limit {
		return clip(text, limit-len(ellipsis)) + ellipsis
	}
	return text
}

// cleanPath is clean for a path, whose end says the most.
func cleanPath(path string, limit int) string {
	path = printable(path)
	if len(path) > limit {
		return ellipsis + strings.ToValidUTF8(path[len(path)-limit+len(ellipsis):], "")
	}
	return path
}

func clip(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}
