package session

import (
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
)

// podRefs reads a git directory's refs, and HEAD, as plain files. Running git there would obey the agent's configuration.
func podRefs(dir agentdir.Dir) gitops.Refs {
	refs := gitops.Refs{}
	packed, _ := dir.Read("packed-refs", 8<<20)
	for line := range strings.Lines(string(packed)) {
		if id, name, _ := strings.Cut(strings.TrimSpace(line), " "); gitops.IsObjectID(id) {
			refs[gitops.RefName(name)] = gitops.ObjectID(id)
		}
	}
	for _, name := range append(dir.Files("refs"), "HEAD") {
		content, _ := dir.Read(name, 1024)
		text := strings.TrimSpace(string(content))
		if target, symbolic := strings.CutPrefix(text, "ref: "); symbolic {
			text = refs[gitops.RefName(target)].String()
		}
		if gitops.IsObjectID(text) && !strings.HasSuffix(name, ".lock") {
			refs[gitops.RefName(name)] = gitops.ObjectID(text)
		}
	}
	return refs
}

// midOperation names what git in the pod is in the middle of, when HEAD is not where the work is.
func midOperation(dir agentdir.Dir) string {
	switch {
	case dir.Has("rebase-merge") || dir.Has("rebase-apply"):
		return "a rebase"
	case dir.Has("BISECT_LOG"):
		return "a bisect"
	}
	return ""
}
