package hooks

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

const example = `{"on": "turn-end", "check": "make test"}`

// Parse reads a hook file's text, and reports every fault in it.
func Parse(name, text, label string) (Hook, error) {
	if strings.TrimSpace(text) == "" {
		return Hook{}, notice.Errorf("the file is empty").At(label, 0).
			Hinting("remove it, or write a hook: %s", example)
	}
	doc, err := textfile.ParseJSON(text, label)
	if err != nil {
		return Hook{}, err
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(doc.Standard, &fields) != nil {
		return Hook{}, notice.Errorf("a hook is one JSON object").At(label, 1).Hinting("for example: %s", example)
	}
	if looksNative(fields) {
		return Hook{}, notice.Errorf("this is a harness's native hook, not an omh hook").At(label, 0).
			Hinting("keep it in the harness's own settings, " +
				"and translate it with git omh import (--repo for a repository's)")
	}
	v := validation{label: label, line: func(field string) int { return doc.Line(field) }}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		v.checkField(field, fields[field])
	}
	var source Source
	if v.mistyped {
		return Hook{}, errors.Join(v.faults...)
	} else if err := doc.Decode(&source); err != nil {
		return Hook{}, err
	}
	hook := v.hook(name, OwnSource{Source: source})
	hook.Text = text
	return hook, errors.Join(v.faults...)
}

// Own validates a hook of omh's manifest.
func Own(name string, source OwnSource) (Hook, error) {
	v := validation{label: "omh's hook " + name, line: func(string) int { return 0 }, own: true}
	hook := v.hook(name, source)
	return hook, errors.Join(v.faults...)
}

// looksNative spots the shape that harnesses share: events or matchers that hold lists of handlers.
func looksNative(fields map[string]json.RawMessage) bool {
	if fields["hooks"] != nil ||
		fields["on"] == nil && (fields["matcher"] != nil || fields["type"] != nil && fields["command"] != nil) {
		return true
	}
	for _, value := range fields {
		var groups []struct{ Hooks []json.RawMessage }
		if json.Unmarshal(value, &groups) == nil && len(groups) > 0 && groups[0].Hooks != nil {
			return true
		}
	}
	return false
}

type validation struct {
	label    string
	line     func(field string) int
	own      bool
	mistyped bool
	faults   []error
}

func (v *validation) fault(field string, err *notice.Error) {
	v.faults = append(v.faults, err.At(v.label, v.line(field)))
}

func (v *validation) checkField(field string, value json.RawMessage) {
	var into any = new(string)
	wanted := "a string"
	switch {
	case !slices.Contains(fieldNames(), field):
		v.fault(field, notice.Errorf("%q is not a field of a hook", field).
			Hinting("%s", notice.Suggest(field, fieldNames(), "its fields are "+strings.Join(fieldNames(), ", "))))
		return
	case field == "tools":
		into, wanted = new(Words), `a list such as ["edit", "shell"]`
	case field == "raw":
		into, wanted = new(map[string]json.RawMessage), "an object with a native hook for each harness"
	}
	if json.Unmarshal(value, into) != nil {
		v.mistyped = true
		v.fault(field, notice.Errorf("%s takes %s", field, wanted).Hinting("for example: %s", example))
	}
}

func (v *validation) hook(name string, source OwnSource) Hook {
	h := Hook{
		Name:     name,
		Own:      v.own,
		Fallback: source.Fallback,
		Match:    source.Match,
		Least:    source.Least,
		Matcher:  Matcher(strings.TrimSpace(source.Matcher)),
		Capture:  source.Capture,
		When:     source.When,
		Raw:      source.Raw,
		Stack:    normal(source.Stack),
	}
	v.setAction(&h, source)
	v.setMoment(&h, source)
	v.setTimeout(&h, source.Timeout)
	v.checkScript(h)
	v.checkShell("capture", h.Capture)
	v.checkShell("when", h.When)
	if h.Action.isShell() {
		v.checkShell(string(h.Action), h.Body)
	} else if _, err := quoteText(h.Body); err != nil {
		v.fault(string(h.Action), notice.Errorf("%s: %w", h.Action, err).
			Hinting("write $$ for a dollar sign; for a command's output, use capture and $OMH_CAPTURE"))
	}
	return h
}

func (v *validation) setAction(h *Hook, source OwnSource) {
	bodies := map[Action]string{
		Run:     source.Run,
		Check:   source.Check,
		Inject:  source.Inject,
		Refuse:  source.Refuse,
		Script:  source.Script,
		Rewrite: source.Rewrite,
		Replace: source.Replace,
	}
	maps.DeleteFunc(bodies, func(_ Action, body string) bool { return strings.TrimSpace(body) == "" })
	if len(source.Raw) > 0 {
		bodies[Raw] = ""
	}
	switch given := slices.Sorted(maps.Keys(bodies)); len(given) {
	case 0:
		v.fault("", notice.Errorf("the hook does nothing").
			Hinting("give it one of run, check, inject, refuse, script and raw"))
	case 1:
		h.Action, h.Body = given[0], bodies[given[0]]
	default:
		v.fault(string(given[1]), notice.Errorf("a hook has one action, and this has %s", join(given, " and ")).
			Hinting("split it into a file for each"))
	}
	if h.Action == Raw && (source.Capture != "" || source.When != "" || source.Tools != nil) {
		v.fault("raw", notice.Errorf("a raw hook is passed on as it is, so capture, when and tools would do nothing").
			Hinting("say them in the native hook"))
	}
}

func (v *validation) setMoment(h *Hook, source OwnSource) {
	h.On = Moment(normal(source.On))
	moments := Moments()
	if h.Action == Script {
		moments = ScriptMoments()
	}
	switch {
	case h.On == "" && h.Action == Raw:
	case h.On == "":
		v.fault("", notice.Errorf("the hook doesn't say when it fires").
			Hinting(`add "on", with one of %s`, join(moments, ", ")))
	case !slices.Contains(moments, h.On) && !v.own:
		v.fault("on", notice.Errorf("%q is not a moment", source.On).Hinting("use one of %s", join(moments, ", ")))
	case h.Action == Refuse && h.On != BeforeTool:
		v.fault("refuse", notice.Errorf("refuse works only at before-tool").Hinting("use inject or check at %s", h.On))
	case h.Action == Check && h.On != TurnEnd && h.On != AfterTool:
		v.fault("check", notice.Errorf("check works only at turn-end or after-tool").
			Hinting("use run or inject at %s", h.On))
	case source.Tools != nil && !h.On.AtTool():
		v.fault("tools", notice.Errorf("tools means nothing at %s", h.On).
			Hinting("remove it, or fire at before-tool or after-tool"))
	case source.Tools != nil && len(source.Tools) == 0:
		v.fault("tools", notice.Errorf("with no tools the hook would never fire").
			Hinting("remove the field to fire on all of them"))
	}
	for _, word := range source.Tools {
		if tool := Tool(normal(word)); !slices.Contains(Tools(), tool) {
			v.fault("tools", notice.Errorf("%q is not a kind of tool", word).
				Hinting("use any of %s", join(Tools(), ", ")))
		} else if !slices.Contains(h.Tools, tool) {
			h.Tools = append(h.Tools, tool)
		}
	}
}

func (v *validation) checkScript(h Hook) {
	switch {
	case h.Action == Script && (h.Capture != "" || h.When != ""):
		v.fault("script", notice.Errorf("a script decides for itself, so capture and when would do nothing").
			Hinting("do that work in the script"))
	case h.Action == Script && (h.AboutFiles() || h.mentions(commandVariable)):
		v.fault("script", notice.Errorf("a script is not given $%s or $%s", fileVariable, commandVariable).
			Hinting("read the JSON on standard input"))
	case h.Matcher == "" || h.Action == "":
	case h.Action != Script:
		v.fault("matcher", notice.Errorf("matcher is only for a script").Hinting("use tools"))
	case h.Tools != nil:
		v.fault("matcher", notice.Errorf("tools and matcher both pick tools").Hinting("keep one of them"))
	case !h.On.AtTool() && h.On != SessionStart:
		v.fault("matcher", notice.Errorf("matcher means nothing at %s", h.On).Hinting("remove it"))
	case h.Matcher.check() != nil:
		v.fault("matcher", notice.Errorf("matcher: %w", h.Matcher.check()).
			Hinting("write names such as Edit|Write, or a regular expression"))
	}
}

func (v *validation) setTimeout(h *Hook, word string) {
	var err error
	switch {
	case word != "":
		if h.Timeout, err = time.ParseDuration(strings.TrimSpace(word)); err != nil || h.Timeout <= 0 ||
			h.Timeout > 24*time.Hour {
			v.fault("timeout", notice.Errorf("%q is not a duration of at most a day", word).
				Hinting(`for example: "timeout": "90s"`))
		}
	case h.Action == Check:
		h.Timeout = 5 * time.Minute
	case h.Action == Script:
		h.Timeout = 10 * time.Minute
	default:
		h.Timeout = time.Minute
	}
}

// checkShell leaves omh's own hooks to the tests, since parsing them would slow every launch.
func (v *validation) checkShell(field, body string) {
	if v.own {
		return
	}
	if err := CheckShell(body); err != nil {
		v.fault(field, notice.Errorf("%s: %w", field, err).Hinting("write POSIX shell, or wrap it in bash -c '…'"))
	}
}

func normal(word string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(word)), "_", "-")
}
