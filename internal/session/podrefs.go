package session

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
)

// podRefs reads a git directory's refs, and HEAD, as plain files.
// Running git there would obey the agent's configuration.
func podRefs(dir agentdir.Dir) gitops.Refs {
	refs := packedRefs(dir)
	for _, name := range append(dir.Files("refs"), "HEAD") {
		content, _ := dir.Read(name, 1024)
		text := strings.TrimSpace(string(content))
		if target, symbolic := strings.CutPrefix(text, "ref: "); symbolic {
			text = refs[gitops.RefName(target)].String()
		}
		halfWritten := strings.HasSuffix(name, ".lock") || strings.Contains(name, "/.")
		if gitops.IsObjectID(text) && !halfWritten {
			refs[gitops.RefName(name)] = gitops.ObjectID(text)
		}
	}
	return refs
}

func packedRefs(dir agentdir.Dir) gitops.Refs {
	refs := gitops.Refs{}
	packed, _ := dir.Read("packed-refs", 32<<20)
	for line := range strings.Lines(string(packed)) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if gitops.IsObjectID(id) {
			refs[gitops.RefName(name)] = gitops.ObjectID(id)
		}
	}
	return refs
}

// writePackedRefs writes no header, so git assumes nothing of the order, and peels tags by itself.
func writePackedRefs(dir agentdir.Dir, refs gitops.Refs) error {
	var text bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		fmt.Fprintln(&text, refs[name], name)
	}
	return dir.Write("packed-refs", text.Bytes(), 0o644)
}
