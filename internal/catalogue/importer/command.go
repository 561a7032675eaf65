package importer

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// A command is a native hook's shell command, and what reading it tells.
type command struct {
	// body is POSIX shell, with omh's variables in place of the payload.
	body string
	// program is the one that the hook is named for, and opaque one that is given the payload and may use it.
	program, opaque string
	// unknown says that it gives the payload to a program that is not known to ignore it.
	unknown bool
	// blocks says that it can end with status 2.
	blocks bool
	// obstacle is why it can't run in a pod, and foreign why it can't run under another harness.
	obstacle, foreign error
}

// apart is the body in a shell of its own, so that its exit ends nothing else.
func (c command) apart() string {
	if strings.ContainsAny(c.body, "#\n") {
		return "sh -c " + hooks.Quote(c.body)
	}
	return "{ ( " + c.body + " ); }"
}

var (
	// payloadQuery matches the jq call with which hooks pick one field out of the payload.
	payloadQuery = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\bjq\s+(?:-r|--raw-output)\s+['"]?\.tool_input\.(file_path|command)\b` +
			`(?:\s*//\s*(?:empty|""|\.tool_input\.\w*path|\.tool_response\.filePath))*['"]?(\s*(?:$|[|);&>]|2>))`)
	})
	// nativeTerm matches a harness's payload fields, replies and variables.
	nativeTerm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`\b(?:tool_(?:input|response|name)|hook_event_name|transcript_path|session_id|stop_hook_active|stdin|` +
				`hookSpecificOutput|permissionDecision|systemMessage|(?:CLAUDE|GEMINI|CODEX)_[A-Z_]+)\b|` +
				`\bdecision\\?["']?\s*:`,
		)
	})
	exitTwo = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bexit[ (]2\b`) })
)

func (r *reader) parseCommand(text string) command {
	c := command{body: strings.TrimSpace(text)}
	for _, variable := range r.Hooks.ProjectVariables {
		c.body = strings.ReplaceAll(c.body, variable, "OMH_PROJECT_DIR")
	}
	c.body = payloadQuery().ReplaceAllStringFunc(c.body, func(query string) string {
		parts := payloadQuery().FindStringSubmatch(query)
		return `printf '%s\n' "$OMH_TOOL_` + map[string]string{
			"file_path": "FILE", "command": "COMMAND",
		}[parts[1]] + `"` + parts[2]
	})
	if tooDeep(c.body) {
		return command{obstacle: errors.New("it is nested past the limit of 64 levels")}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(c.body), "")
	if err != nil {
		return command{obstacle: fmt.Errorf("it is not valid shell: %w", err)}
	}
	r.inspectText(&c, c.body, "it")
	r.inspectCalls(&c, file, false)
	if len(redact.Find(c.body)) > 0 {
		c.obstacle = errors.New("it holds a secret, which the agent could read")
	}
	c.body = hooks.Portable(c.body)
	return c
}

// tooDeep bounds the recursive parser's depth before it runs.
func tooDeep(command string) bool {
	return textfile.CheckDepth(strings.NewReplacer("(", "{", ")", "}").Replace(command), "", "\x00") != nil
}

func (r *reader) inspectText(c *command, text, what string) {
	if term := nativeTerm().FindString(text); term != "" && c.foreign == nil {
		c.foreign = fmt.Errorf("%s uses %s, which only %s has", what, strings.Trim(term, `\"': `), r.adapter.Title)
	}
	c.blocks = c.blocks || exitTwo().MatchString(text)
}
