package traffic

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestLogStaysSmallAndKeepsItsTotals(t *testing.T) {
	const limit, rounds = 512 << 10, 5000
	path := filepath.Join(t.TempDir(), "log")
	w, err := OpenWriter(path, limit)
	must(t, err)
	for i := range rounds {
		w.Add(Entry{Host: fmt.Sprintf("host%d.test", i), Refused: true})
		w.Add(Entry{
			Host:  "model.test",
			Model: "m",
			Usage: Usage{Replies: 1, Output: Tokens{Sum: 3}, CacheWrite: Tokens{Unknown: 1}},
		})
	}
	log, err := ReadLog(path, time.Time{})
	must(t, err)
	refused := 0
	for _, host := range log.Refused() {
		refused += host.Count
	}
	want := Usage{Replies: rounds, Output: Tokens{Sum: 3 * rounds}, CacheWrite: Tokens{Unknown: rounds}}
	if got := log.UsageByModel()["m"]; got != want || refused != rounds || log.Allowed()[0].Count != rounds {
		t.Errorf("usage %+v, refused %d, allowed %+v", got, refused, log.Allowed())
	}
	if info, err := os.Stat(path); err != nil || info.Size() > limit+1024 {
		t.Errorf("the log: %v, %v", info, err)
	}
}

func TestLogSurvivesHalfALineAndFiltersByTime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	old := `{"version":1,"time":"2001-01-01T00:00:00Z","count":1,"host":"old.test"}` + "\n"
	must(t, os.WriteFile(path, []byte(old+`{"version":1,"ti`), 0o600))
	w, err := OpenWriter(path, Limit)
	must(t, err)
	w.Add(Entry{Host: "new.test"})
	log, err := ReadLog(path, time.Now().Add(-time.Hour))
	if err != nil || len(log) != 1 || log[0].Host != "new.test" {
		t.Errorf("%+v, %v", log, err)
	}

	must(t, os.WriteFile(path, []byte(`{"version":2}`), 0o600))
	_, err = ReadLog(path, time.Time{})
	if text := fmt.Sprint(err); !strings.Contains(text, path) || !strings.Contains(text, "newer omh") {
		t.Errorf("a newer log gives %q", text)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
