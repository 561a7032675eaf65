package hooks_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

func TestMain(m *testing.M) {
	// Each check starts a shell, so there are few, and always the same ones.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "60", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

type object = map[string]any

// A rig runs hooks' scripts in a real shell, in one harness's dialect.
type rig struct {
	t              *testing.T
	target         hooks.Target
	project, state string
	shell, path    string
}

func newRig(t *testing.T, harness string) *rig {
	adapter, err := adapters.Load(home.Home{Dir: t.TempDir()}, harness)
	if err != nil {
		t.Fatal(err)
	}
	return &rig{t, adapter.HookTarget(), t.TempDir(), t.TempDir(), "sh", os.Getenv("PATH")}
}

func (r *rig) handlers(text string) []hooks.Handler {
	r.t.Helper()
	hook, err := hooks.Parse("h", text, "h.json")
	if err != nil {
		r.t.Fatal(err)
	}
	return r.translate(hook)
}

func (r *rig) translate(hook hooks.Hook) []hooks.Handler {
	r.t.Helper()
	handlers, losses := r.target.Translate([]hooks.Hook{hook})
	if len(handlers) == 0 {
		r.t.Fatalf("dropped: %v", losses)
	}
	return handlers
}

// run returns what the handler replies to payload, which is sent as a harness would spell it.
func (r *rig) run(handler hooks.Handler, payload any) string {
	r.t.Helper()
	var in, out, complaint bytes.Buffer
	if text, spelt := payload.(string); spelt {
		in.WriteString(text)
	} else {
		in.WriteString(spell(payload))
	}
	cmd := exec.Command(r.shell, "-c", handler.Script)
	cmd.Env = []string{"PATH=" + r.path, "OMH_PROJECT_DIR=" + r.project, "OMH_HOOK_STATE=" + r.state}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = &in, &out, &complaint
	if err := cmd.Run(); err != nil || complaint.Len() > 0 {
		r.t.Fatalf("a script must end quietly with status 0: %v\n%s", err, &complaint)
	}
	return out.String()
}

// said returns the text in the reply, whatever its shape.
func (r *rig) said(handler hooks.Handler, payload any) string {
	r.t.Helper()
	var reply struct {
		Reason, Inject, Refuse string
		HookSpecificOutput     struct{ AdditionalContext, PermissionDecisionReason string }
	}
	if out := r.run(handler, payload); out != "" {
		if err := json.Unmarshal([]byte(out), &reply); err != nil {
			r.t.Fatalf("%v: %s", err, out)
		}
	}
	return reply.Reason + reply.Inject + reply.Refuse + reply.HookSpecificOutput.AdditionalContext + reply.HookSpecificOutput.PermissionDecisionReason
}

func (r *rig) file(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.project, name))
	return string(content)
}

func spell(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return text.String()
}

func shellCall(command string) object {
	return object{"cwd": "/work", "tool_name": "Bash", "tool_input": object{"command": command}}
}

func want(t *testing.T, got, wanted string) {
	t.Helper()
	if got != wanted {
		t.Errorf("got %q, want %q", got, wanted)
	}
}
