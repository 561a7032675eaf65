package headless

import (
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/session/review"
)

func TestTasksAreOneALine(t *testing.T) {
	clean := "# Monday\nfix the parser\n\n  #12 is still open  \n\"two\\nlines\"\n\"quoted\" at the start\n"
	want := []string{"fix the parser", "#12 is still open", "two\nlines", `"quoted" at the start`}
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSpace(clean)} {
		if got, err := ReadTasks(strings.NewReader(text), "list"); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: %q, %v", text, got, err)
		}
	}
	for text, fault := range map[string]string{
		"# only this\n": "list: there is no task",
		"a\n\"\"\n":     "list:2: the task is empty",
		`"\u0000"`:      "list:1: a task is text",
		"a\n\xff\n":     "list:2: not UTF-8",
		"a\n" + strings.Repeat("b", LongestTask+1): "list:2: a task is text of at most",
		strings.Repeat("a\n", 10_001):              "list:10001: there are more",
	} {
		if _, err := ReadTasks(strings.NewReader(text), "list"); err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("%.20q: %v, want %s", text, err, fault)
		}
	}
}

func TestEachTaskNeedsOneRunThatIsOK(t *testing.T) {
	queued := Result{Task: 2, Run: review.Run{Outcome: review.Queued}}
	if Failed([]Result{{Task: 1}, {Task: 1, OK: true}, {Task: 2}, queued}) {
		t.Error("a task with a run to come has not failed")
	}
	if !Failed([]Result{{Task: 1, OK: true}, {Task: 2}}) {
		t.Error("one task's success hides another's failure")
	}
}

func FuzzReadTasks(f *testing.F) {
	f.Add("# a\nb\r\n\"c\\nd\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		tasks, err := ReadTasks(strings.NewReader(text), "list")
		if (err == nil) == (tasks == nil) {
			t.Fatalf("%q, %v", tasks, err)
		}
		for _, task := range tasks {
			if strings.TrimSpace(task) == "" || strings.ContainsRune(task, 0) || Summarise(task) == "" {
				t.Fatalf("%q is no task", task)
			}
		}
	})
}
