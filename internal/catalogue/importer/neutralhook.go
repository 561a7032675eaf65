package importer

import (
	"fmt"
	"strings"

	"github.com/git-omh/git-omh/hooks"
)

// neutralHook takes a hook as one of the simple actions, or says why it is none.
func (r *reader) neutralHook(native nativeHook, c command, note *string) (source hooks.Source, err error) {
	moment := r.moment(native.event)
	if moment == "" {
		return source, fmt.Errorf("omh has no moment for %s", native.event)
	}
	if err := native.checkPlain(); err != nil {
		return source, err
	}
	if c.foreign != nil {
		return source, c.foreign
	}
	source = hooks.Source{
		On:          string(moment),
		Description: plain(native.handler["description"]),
		Timeout:     r.timeout(native),
	}
	if moment.AtTool() {
		source.Tools, *note, err = r.matchedTools(native.matcher, c.blocks && moment == hooks.BeforeTool)
	} else if moment == hooks.SessionStart && !hooks.Matcher(native.matcher).All() {
		*note = "it also fires on resume and compaction now"
		if !strings.Contains(native.matcher, "startup") {
			err = fmt.Errorf("it fires only on %s, and omh's session-start on every start", native.matcher)
		}
	}
	if err != nil {
		return source, err
	}
	return source, r.setAction(&source, c)
}

// setAction follows the convention that harnesses share: status 2 blocks, and sends standard error to the agent.
func (r *reader) setAction(source *hooks.Source, c command) error {
	const said = `[ -n "$OMH_CAPTURE" ]`
	moment := hooks.Moment(source.On)
	switch {
	case moment == hooks.SessionStart && r.Hooks.StartOutputIsContext:
		source.Capture, source.When, source.Inject = c.body, said, "$OMH_CAPTURE"
	case moment == hooks.BeforeTool && c.blocks:
		source.Capture = fmt.Sprintf(
			`why=$(%s 2>&1 >/dev/null); [ $? != 2 ] || printf '%%s\n' "${why:-A hook refused this.}"`, c.apart())
		source.When, source.Refuse = said, "$OMH_CAPTURE"
	case moment == hooks.BeforeTool && c.opaque != "":
		return fmt.Errorf("%s may read the payload and answer in %s's own terms", c.opaque, r.adapter.Title)
	case moment == hooks.SessionStart || !c.blocks:
		source.Run = c.body
	default:
		source.Check = c.apart() + "; [ $? != 2 ]"
		if tried, isSimple := strings.CutSuffix(c.body, " || exit 2"); isSimple && !strings.Contains(tried, "exit") {
			source.Check = tried
		}
	}
	return nil
}
