package adapters_test

import (
	"flag"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/tools/txtar"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestShippedHooksRenderAsPinned(t *testing.T) {
	h := homeWith(t, nil)
	shipped, err := compose.Compose(compose.Input{
		Home:     h,
		Settings: settings.Resolve(nil, nil),
		Remotes:  []string{"origin"},
	})
	must(t, err)
	reader, err := os.ReadFile("../hooks/read.sh")
	must(t, err)
	for _, harness := range harnesses() {
		adapter, err := adapters.Load(h, harness)
		must(t, err)
		plan := render(t, harness, &compose.Profile{Hooks: shipped.Hooks})
		archive := &txtar.Archive{Comment: []byte("To rewrite this file: go test ./adapters -update\n")}
		for _, n := range plan.Notices {
			archive.Comment = append(archive.Comment, n.Text+"\n"...)
		}
		for _, file := range plan.Files {
			if file.Executable || path.Base(file.Path) == path.Base(adapter.Hooks.Path) {
				// The reader is the same in every script, and would bury what differs.
				archive.Files = append(archive.Files, txtar.File{
					Name: file.Path,
					Data: []byte(strings.Replace(file.Content, string(reader), "<hooks/read.sh>\n", 1)),
				})
			}
		}
		golden, got := "testdata/"+harness+".golden", txtar.Format(archive)
		if *update {
			must(t, os.WriteFile(golden, got, 0o644))
		}
		pinned, err := os.ReadFile(golden)
		must(t, err)
		if changes := diff.Diff(golden, pinned, "rendered", got); changes != nil {
			t.Errorf("%s\nIf that is meant: go test ./adapters -update", changes)
		}
	}
}
