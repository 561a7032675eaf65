package doctor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

func TestEachEngineHasItsOwnResult(t *testing.T) {
	h := home.Home{User: t.TempDir(), Dir: t.TempDir(), Cache: t.TempDir()}
	adapter, own := &adapters.Adapter{Name: "terse", Digest: "d"}, settings.Harness{Version: "1"}
	for engine, status := range map[string]Status{"": Proved, "big": Failed} {
		result := Result{Harness: "terse", Version: "1", Adapter: "d", Rows: []Row{{Name: "skill", Status: status}}}
		if err := Remember(h, engine, result); err != nil {
			t.Fatal(err)
		}
	}
	if said := Caution(h, pod.Local, adapter, own); said != nil {
		t.Errorf("where it was proved, a launch says %v", said)
	}
	wants := map[string]string{"big": "fails on: skill", "other": "not been proved on the engine other"}
	for engine, want := range wants {
		said := fmt.Sprintf("%#v", Caution(h, engine, adapter, own))
		if !strings.Contains(said, want) || !strings.Contains(said, "git omh doctor terse --engine "+engine) {
			t.Errorf("on %s, a launch says %s", engine, said)
		}
	}
}
