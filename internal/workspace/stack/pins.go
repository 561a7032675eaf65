package stack

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/tool"
)

// Pins returns the tools that the checkout's mise.toml and .tool-versions name, in that order.
// omh reads them itself: mise would run the commands that such a file can hold.
func Pins(files compose.OnDisk) ([]tool.Request, []notice.Notice) {
	var pins []tool.Request
	var notices []notice.Notice
	skip := func(file string, cause error) {
		notices = append(notices, notice.New("tool-unread", "%s: %v, and is left out", file, cause).
			Hinting("name the tool in the tools setting"))
	}
	add := func(file, name, version string) {
		if request, err := tool.New(name, version, file); err != nil {
			skip(file, err)
		} else {
			pins = append(pins, request)
		}
	}
	ignore := func(cause error, hint string) {
		notices = append(notices, notice.New("tool-unread", "%v; the file is ignored", cause).Hinting("%s", hint))
	}
	const otherwise = "name its tools in the tools setting"
	read := func(file string) string {
		text, err := files.Read(file)
		// A project may have a file named .config.
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			ignore(err, otherwise)
		}
		return text
	}
	for _, file := range []string{"mise.toml", ".mise.toml", ".config/mise.toml", ".config/mise/config.toml"} {
		text := read(file)
		if text == "" {
			continue
		}
		// A tool's value is a version, a list of them, or a table that has one.
		var config struct{ Tools map[string]any }
		if err := textfile.CheckDepth(text, file, "#"); err != nil {
			ignore(err, otherwise)
			continue
		}
		if err := toml.Unmarshal([]byte(text), &config); err != nil {
			fault := textfile.TOMLError(err, file)
			ignore(fault, textfile.SyntaxHint(text, fault.Line, "correct it, or "+otherwise))
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(config.Tools)) {
			switch version := versionIn(config.Tools[name]).(type) {
			case float64: // 3.10 has become 3.1
				skip(file, fmt.Errorf("the version of %.80q needs quotes", name))
			default:
				add(file, name, fmt.Sprint(version))
			}
		}
	}
	for line := range strings.Lines(read(".tool-versions")) {
		if words := strings.Fields(firstLine(line)); len(words) >= 2 {
			add(".tool-versions", words[0], words[1])
		} else if len(words) == 1 {
			skip(".tool-versions", fmt.Errorf("%.80q is not a name, a space and a version", words[0]))
		}
	}
	const limit = 50
	if len(pins) > limit {
		skip(pins[limit].From, fmt.Errorf("what follows the limit of %d tools is too much", limit))
	}
	return pins[:min(len(pins), limit)], notices
}

func versionIn(value any) any {
	switch value := value.(type) {
	case []any:
		if len(value) == 0 {
			return ""
		}
		return versionIn(value[0])
	case map[string]any:
		return versionIn(value["version"])
	case nil:
		return ""
	default:
		return value
	}
}
