package hooks

import (
	"cmp"
	_ "embed" // for the reader
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// reader spares the shell tool's hooks a start of jq, which costs more than all the rest of them.
//
//go:embed read.sh
var reader string

// plainPath matches the jq expressions that the reader can serve: .key and .parent.key.
var plainPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\.(\w+))?\.(\w+)$`) })

// readPayload takes the payload in, once, and sets the variables that the hook mentions.
func (w *scriptWriter) readPayload() {
	facts := &scriptWriter{hook: w.hook, Target: w.Target}
	if w.hook.Least > 0 {
		facts.line(`[ ${#omh_payload} -ge %d ] || exit 0`, w.hook.Least)
	}
	facts.skipOthers()
	facts.skipProlonged()
	facts.readCall()
	if w.hook.Match != "" {
		facts.line(`case $%s in %s) ;; *) exit 0 ;; esac`, commandVariable, w.hook.Match)
	}
	for _, v := range w.Dialect.variables(w.hook) {
		if v.name != commandVariable {
			facts.line(`%s`, assignment(v))
		}
	}
	if facts.Len() == 0 && !w.needsPayloadAgain() {
		// The payload is only drained. That of a session's start is too short to be worth a process.
		drain := "cat"
		if w.hook.On == SessionStart {
			drain = "while read -r omh_line; do :; done"
		}
		w.line(`%s`, drain)
		return
	}
	if w.hook.On == BeforeTool && w.hook.Tools != nil && !slices.Contains(w.hook.Tools, Edit) {
		// read takes a byte at a time, which beats starting cat for a payload that holds no file's content.
		w.line(`omh_payload=; while IFS= read -r omh_line || [ -n "$omh_line" ]; ` +
			`do omh_payload=$omh_payload$omh_line; done`)
	} else {
		w.line(`omh_payload=$(cat)`)
	}
	if strings.Contains(facts.String(), "omh_read ") {
		w.WriteString(reader)
	}
	w.WriteString(facts.String())
}

// askJq returns a command that evaluates what program makes of the payload.
func askJq(program string) string {
	return `eval "$(printf '%s' "$omh_payload" | jq -r ` + Quote(program) + `)"`
}

// assignment returns a command that sets v.
// @sh quotes the value, and `strings` keeps a list from becoming several words.
func assignment(v variable) string {
	slow := askJq(fmt.Sprintf(`@sh "%s=\([(%s)? | strings][0] // "")"`, v.name, v.expression))
	path := plainPath().FindStringSubmatch(v.expression)
	if path == nil {
		return slow
	}
	return fmt.Sprintf(`omh_read %s && %s=$omh_value || %s`, strings.TrimSpace(path[2]+" "+path[1]), v.name, slow)
}

// readCall sets the command of a shell call, or makes the files of any other the script's arguments.
func (w *scriptWriter) readCall() {
	h, payload := w.hook, w.Dialect.Payload
	command, files := ":", ":"
	if h.mentions(commandVariable) {
		w.line(`%s=`, commandVariable)
		command = assignment(variable{commandVariable, payload.Command})
	}
	if h.AboutFiles() {
		w.line(`set --`)
		files = askJq(
			fmt.Sprintf(
				`(%s // ".") as $dir | @sh "set -- \([(%s)? | strings | if startswith("/") then . else $dir + `+
					`"/" + . end])"`,
				cmp.Or(payload.Dir, "null"),
				payload.File,
			),
		)
	}
	onShell := h.Tools == nil || slices.Contains(h.Tools, Shell)
	switch {
	case !h.On.AtTool() || command == ":" && files == ":":
	case !onShell || w.Tools[Shell] == nil:
		w.line(`%s`, files)
	case len(h.Tools) == 1:
		w.line(`%s`, command)
	case payload.Tool == "":
		w.line("%s\n%s", command, files)
	default:
		w.line(`%s`, assignment(variable{"omh_tool", payload.Tool}))
		names := slices.Clone(w.Tools[Shell])
		for i := range names {
			names[i] = Quote(names[i])
		}
		w.line("case $omh_tool in\n%s) %s ;;\n*) %s ;;\nesac", strings.Join(names, "|"), command, files)
	}
}

// skipOthers ends the script when its event has fired for something else than the hook's moment.
func (w *scriptWriter) skipOthers() {
	on, payload := w.hook.On, w.Dialect.Payload
	switch {
	case !on.AtTool() && len(payload.Aside) > 0:
		w.line(`case $omh_payload in %s) exit 0 ;; esac`, patterns(payload.Aside))
	case on == AfterTool && len(payload.Failed) > 0:
		w.line(`case $omh_payload in %s) exit 0 ;; esac`, patterns(payload.Failed))
	case on == ToolFailed && len(payload.Failed) > 0:
		w.line(`case $omh_payload in %s) ;; *) exit 0 ;; esac`, patterns(payload.Failed))
	}
}

// patterns spells the case of a payload that holds any of the marks.
func patterns(marks []string) string {
	spelt := make([]string, len(marks))
	for i, mark := range marks {
		spelt[i] = "*" + strings.ReplaceAll(Quote(mark), "*", "'*'") + "*"
	}
	return strings.Join(spelt, "|")
}

// skipProlonged says text at the end of a turn only once, since saying it prolongs the turn.
func (w *scriptWriter) skipProlonged() {
	if continuing := w.Dialect.Payload.Continuing; w.hook.On == TurnEnd && w.hook.Action == Inject && continuing != "" {
		w.line(`%s`, askJq(fmt.Sprintf(`if %s then "exit 0" else empty end`, continuing)))
	}
}
