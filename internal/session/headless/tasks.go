package headless

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// LongestTask is a little under what Linux takes as one argument.
const LongestTask = 120 << 10

// ReadTasks reads a list with one task on each line. Blank lines and comments, which start with "# ", are
// passed over, and a line that is a JSON string is read as one, so that a task can have several lines.
func ReadTasks(list io.Reader, label string) ([]string, error) {
	const hint = "write one task on each line"
	raw, err := io.ReadAll(io.LimitReader(list, textfile.MaxSize+1))
	if err != nil {
		return nil, notice.Usagef("%w", err).At(label, 0).Hinting(hint)
	}
	if err := textfile.CheckSize(int64(len(raw)), label); err != nil {
		return nil, err
	}
	text, err := textfile.Decode(raw, label)
	if err != nil {
		return nil, err
	}
	var tasks []string
	for i, line := range strings.Split(text, "\n") {
		task := strings.TrimSpace(line)
		if task == "" || task == "#" || strings.HasPrefix(task, "# ") {
			continue
		}
		var decoded string
		if task[0] == '"' && json.Unmarshal([]byte(task), &decoded) == nil {
			task = decoded
		}
		switch {
		case strings.TrimSpace(task) == "":
			return nil, notice.Usagef("the task is empty").At(label, i+1).Hinting(hint)
		case len(task) > LongestTask || strings.ContainsRune(task, 0):
			return nil, notice.Usagef("a task is text of at most 120 KiB").At(label, i+1).
				Hinting("commit the rest as a file, and name it in the task")
		case len(tasks) == textfile.MaxEntries:
			return nil, notice.Usagef("there are more than the limit of 10,000 tasks").At(label, i+1).
				Hinting("split the list")
		}
		tasks = append(tasks, task)
	}
	if tasks == nil {
		return nil, notice.Usagef("there is no task in it").At(label, 0).Hinting(hint)
	}
	return tasks, nil
}

// Summarise returns the start of a task, redacted.
func Summarise(task string) string {
	const longest = 40
	line := []rune(strings.Join(strings.Fields(redact.Text(task)), " "))
	if len(line) > longest {
		return string(line[:longest-1]) + "…"
	}
	return string(line)
}
