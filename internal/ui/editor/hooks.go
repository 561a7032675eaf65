package editor

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/session"
)

// A call is the payload of the hooks around one command.
type call struct {
	Command string `json:"command"`
	Output  string `json:"output"`
}

// A reply is what one hook says.
type reply struct {
	Inject  string `json:"inject"`
	Refuse  string `json:"refuse"`
	Replace string `json:"replace"`
}

// ownHandlers translates omh's own hooks for the run tool, as they are for a harness's shell. So the guard,
// distil and handoff are the very same here. Other hooks need a disclosure, which a server can't show.
func ownHandlers(all []hooks.Hook) []hooks.Handler {
	const inject = "{inject: $text}"
	target := hooks.Target{
		Harness: "an editor",
		Tools:   map[hooks.Tool][]string{hooks.Shell: {"run"}},
		Dialect: hooks.Dialect{
			Payload: hooks.Payload{Command: ".command", Output: ".output", Error: ".output"},
			On: map[hooks.Moment]hooks.Event{
				hooks.BeforeTool: {Name: "before", Inject: inject, Refuse: "{refuse: $text}"},
				hooks.AfterTool:  {Name: "after", Inject: inject, Replace: "{replace: $text}"},
				hooks.ToolFailed: {Name: "failed", Inject: inject},
			},
		},
	}
	handlers, _ := target.Translate(slices.DeleteFunc(slices.Clone(all), func(h hooks.Hook) bool { return !h.Own }))
	return handlers
}

// fire runs the handlers of a moment in the pod, and returns their replies. A handler that can't run is an error.
func fire(
	ctx context.Context, in *session.Session, handlers []hooks.Handler, moment hooks.Moment, c call,
) (replies []reply, err error) {
	// The hooks' own reader takes a slower way for \u escapes.
	var payload strings.Builder
	encoder := json.NewEncoder(&payload)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(c); err != nil {
		return nil, err
	}
	for _, handler := range handlers {
		if handler.On != moment {
			continue
		}
		hookCtx, cancel := context.WithTimeout(ctx, handler.Timeout)
		said, err := ask(hookCtx, in, payload.String(), "/bin/sh", "-c", handler.Script)
		cancel()
		var r reply
		if err == nil && strings.TrimSpace(said) != "" {
			err = json.Unmarshal([]byte(said), &r)
		}
		if err != nil {
			return replies, fmt.Errorf("the hook %s: %w", handler.Hook, err)
		}
		replies = append(replies, r)
	}
	return replies, nil
}
