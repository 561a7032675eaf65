package catalogue

import (
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/compose/plugin"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// PluginNotices says what a plugin that has just arrived will run, and what is wrong with it.
func PluginNotices(h home.Home, name string) (notices []notice.Notice) {
	dir := Path(h, compose.Plugins, name)
	contents, err := plugin.Read(dir, h.Label(dir))
	for _, fault := range notice.Faults(err) {
		notices = append(notices, notice.New("bad-plugin", "%v", fault).Hinting("%s", notice.HintOf(fault)))
	}
	if programs := (compose.Plugin{Contents: contents}).Programs(); programs != "" {
		notices = append(notices, notice.New("plugin-runs", "the plugin %s runs these in the pod:", name).
			Showing(notice.Escape(redact.Text(programs))))
	}
	return notices
}
