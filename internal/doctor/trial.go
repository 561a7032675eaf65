package doctor

import (
	"cmp"
	"context"
	_ "embed" // for the canaries
	"errors"
	"fmt"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/doctor/scratch"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

//go:embed canaries.txtar
var canaries []byte

// patience is how long a harness gets for one task before it counts as stalled.
const patience = 3 * time.Minute

// A Doctor examines one user's machine and harnesses.
type Doctor struct {
	Home    home.Home
	Engines pod.Engines
	// Engine names the one to examine.
	Engine string
	// Settings give the base image and each harness's version.
	Settings *settings.Settings
	// Getenv reads the user's environment. None of it reaches a harness.
	Getenv   func(string) string
	Progress scratch.Progress
}

// A trial is one harness's run among the canaries, and all that came of it.
type trial struct {
	adapter *adapters.Adapter
	preview *launch.Preview
	// commanded is what the model was sent for the command, and requests for the main task.
	commanded, requests []scripted.Request
	commandErr          error
	searched            bool
	worktree            agentdir.Dir
	model               model
	// stops end the servers, which serve the trial on a terminal too.
	stops []func()
}

// Prove runs the harness and judges each capability. An error means that no pod could be had.
func (d Doctor) Prove(ctx context.Context, adapter *adapters.Adapter) (result Result, err error) {
	own := settings.Harness{Version: d.Settings.Harness[adapter.Name].Version}
	result = Result{Harness: adapter.Name, Version: adapter.VersionFor(own), Adapter: adapter.Digest}
	place, err := scratch.New(ctx, d.Home, d.Engines, d.Engine, adapter, canaryFiles(adapter), d.Progress)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, place.Close(ctx)) }()
	place.Settings.BaseImage, place.Settings.Harness = d.Settings.BaseImage, map[string]settings.Harness{
		adapter.Name: own,
	}

	t := &trial{adapter: adapter}
	defer t.stop()
	runErr := t.run(ctx, place)
	if ctx.Err() != nil {
		return result, ctx.Err()
	}
	result.Rows = t.judge(runErr)
	result.Tier = tierOf(result.Rows)
	result.Rows = append(result.Rows, t.proveAttention(ctx, place, runErr == nil)...)
	routeRows, err := d.proveRoutes(ctx, adapter, runErr == nil)
	result.Rows = append(result.Rows, routeRows...)
	return result, err
}

func (t *trial) stop() {
	for _, stop := range t.stops {
		stop()
	}
}

func canaryFiles(adapter *adapters.Adapter) map[string]string {
	files := map[string]string{}
	for _, file := range txtar.Parse(canaries).Files {
		files[file.Name] = string(file.Data)
	}
	for name, content := range adapter.Doctor.Settings {
		files[path.Join("catalogue/harnesses", adapter.Name, path.Join("/", name))] = content
	}
	if raw := adapter.Doctor.Raw; raw != "" {
		files["catalogue/hooks/raw.json"] = fmt.Sprintf(`{"raw": {%q: %s}}`, adapter.Name,
			fill(raw, "command", "touch "+paths.Work+"/raw-ran"))
	}
	return files
}

func (t *trial) run(ctx context.Context, place *scratch.Place) error {
	if t.adapter.Launch.Headless == nil {
		return errors.New("its adapter has no launch.headless")
	}
	far := httptest.NewServer(singer("", false))
	t.stops = append(t.stops, far.Close)
	place.Profile.Servers = append(place.Profile.Servers, []compose.Server{
		{
			Name: "near", Command: "jq", Args: []string{"--unbuffered", "-c", "-f", paths.Work + "/server.jq"},
			Env: map[string]string{"SONG": "CANARY-NEAR"},
		},
		{Name: "far", URL: far.URL, Headers: map[string]string{songHeader: "CANARY-FAR"}},
	}...)
	// Only omh's own hooks fire on a failed tool, so this one can't be a file.
	place.Profile.Hooks = append(
		place.Profile.Hooks,
		hooks.Hook{Name: "failure", Own: true, On: hooks.ToolFailed, Tools: []hooks.Tool{hooks.Shell},
			Action: hooks.Run, Body: `echo "$OMH_TOOL_COMMAND: $OMH_TOOL_ERROR" >>failures`, Timeout: time.Minute},
	)

	server, err := scripted.Start(t.model.reply)
	if err != nil {
		return err
	}
	t.stops = append(t.stops, server.Close)
	place.Getenv = t.environment(server.URL)
	if t.preview, err = place.Preview(ctx, nil); err != nil {
		return err
	}
	script, err := t.script(server.URL)
	if err != nil {
		return err
	}
	// The command goes first, while the start hooks are silent: Gemini CLI expands none after their text.
	if t.adapter.Doctor.RunsCommand() && t.dropped(compose.Commands, "greet") == "" {
		t.commandErr = t.runCommand(ctx, place, server)
		t.commanded = server.Conversation()
	}
	t.model.script.Store(&script)
	err = t.launch(ctx, place, t.adapter.HeadlessArgs("Follow the script."), "commanded")
	t.requests = server.Conversation()[len(t.commanded):]
	t.searched = slices.ContainsFunc(server.Requests(), isSearch)
	if err == nil && len(t.requests) == 0 {
		return errors.New("it asked the model for nothing")
	}
	return err
}

// environment points the harness's first provider at the scripted model.
func (t *trial) environment(modelURL string) func(string) string {
	env := map[string]string{}
	for _, provider := range t.adapter.Providers[:min(len(t.adapter.Providers), 1)] {
		env[provider.AddressEnv] = modelURL
		for _, key := range provider.Keys[:min(len(provider.Keys), 1)] {
			env[key.Env] = dummyKey
		}
	}
	return func(name string) string { return env[name] }
}

// launch runs the harness to its end, having first made the file mark in the worktree.
func (t *trial) launch(ctx context.Context, place *scratch.Place, args []string, mark string) error {
	started, err := place.Start(ctx, false, slices.Concat(t.adapter.Doctor.Args, args)...)
	if err != nil {
		return err
	}
	defer started.Close()
	t.worktree = agentdir.Dir(started.Session.Dir())
	if mark != "" {
		if err := t.worktree.Write(mark, nil, 0o644); err != nil {
			return err
		}
		if err := started.Session.PushIfAway(ctx); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var complaint tail
	exit, err := started.Run(ctx, client.Streams{Err: &complaint})
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("it had not ended after %s: %s", patience, complaint)
	case err == nil && exit != 0:
		return fmt.Errorf("it ended with status %d: %s", exit, complaint)
	}
	return err
}

// dropped returns the plan's reason for leaving an entry out, if it did.
func (t *trial) dropped(kind compose.Kind, name string) string {
	for _, d := range t.preview.Plan.Dropped {
		if d.Kind == kind && d.Name == name && !d.Partial {
			return d.Reason
		}
	}
	return ""
}

// A tail keeps the end of what a program prints.
type tail []byte

func (t *tail) Write(chunk []byte) (int, error) {
	const kept = 400
	*t = append(*t, chunk...)
	*t = (*t)[max(len(*t)-kept, 0):]
	return len(chunk), nil
}

func (t tail) String() string {
	return cmp.Or(strings.Join(strings.Fields(strings.ToValidUTF8(string(t), "")), " "), "it said nothing")
}

// explain spells an error with its way out, for a row.
func explain(err error) string {
	if hint := notice.HintOf(err); hint != "" {
		return fmt.Sprintf("%v (%s)", err, hint)
	}
	return err.Error()
}
