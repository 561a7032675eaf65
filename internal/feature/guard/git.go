package guard

import "slices"

// GitOff is the mode in which the pod has no git, and GitPrivate the one in
// which it has git and can't reach the project's remotes.
const (
	GitOff     = "off"
	GitPrivate = "private"
)

const remoteVerbs = "push fetch pull"

// A gitCall is a git command, past git's own options.
type gitCall struct {
	verb     string
	options  options
	operands []string
	// dir is in the repository that the call is about.
	dir string
}

func parseGit(c command) (gitCall, bool) {
	if c.name() != "git" {
		return gitCall{}, false
	}
	global, rest := wrapper{short: "Cc", long: "git-dir work-tree namespace config-env"}.parse(c.words[1:])
	call := gitCall{dir: c.dir}
	for _, o := range global {
		if o.name == "C" || o.name == "git-dir" {
			call.dir = resolve(call.dir, o.value)
		}
	}
	if len(rest) == 0 {
		return call, true
	}
	call.verb = rest[0]
	valued := wrapper{short: "ebBc", long: "exclude source"}
	if listed(remoteVerbs, call.verb) {
		valued = wrapper{
			short: "ojsX",
			long: "depth deepen jobs filter push-option server-option shallow-since shallow-exclude " +
				"strategy strategy-option upload-pack receive-pack exec refmap negotiation-tip",
		}
	}
	call.options, call.operands = valued.parseMixed(rest[1:])
	if call.options.has("help h") {
		call.verb = "help"
	}
	return call, true
}

// reaches reports whether the call talks to one of the project's remotes.
func (g gitCall) reaches(remotes []string) bool {
	elsewhere := known(g.dir) && !within(g.dir, worktree) // a clone of the agent's own has other remotes
	if !listed(remoteVerbs, g.verb) || len(remotes) == 0 || elsewhere {
		return false
	}
	return len(g.operands) == 0 || slices.Contains(remotes, g.operands[0])
}

// discardingVerbs are those that discards can be true of.
const discardingVerbs = "reset clean checkout restore switch stash"

// discards reports whether the call throws away uncommitted work wholesale.
// Restoring named files is an ordinary edit.
func (g gitCall) discards() bool {
	everything := slices.ContainsFunc(g.operands, func(operand string) bool {
		return operand == ":/" || operand == "*" || resolve(g.dir, operand) == g.dir && known(g.dir) ||
			resolve(g.dir, operand) == worktree
	})
	switch g.verb {
	case "reset":
		return g.options.has("hard har ha")
	case "clean":
		return g.options.has("f force") && !g.options.has("n dry-run") && (everything || len(g.operands) == 0)
	case "checkout":
		return g.options.has("f force") || everything && !g.options.has("ours theirs")
	case "restore":
		return everything && (g.options.has("W worktree") || !g.options.has("S staged"))
	case "switch":
		return g.options.has("f force discard-changes")
	case "stash":
		return slices.Equal(g.operands, []string{"clear"})
	}
	return false
}

// refusedGit returns the first git call in script that can't work in mode, or "".
func refusedGit(script, dir, mode string, remotes []string) string {
	for _, c := range commandsOf(script, dir, nil) {
		if call, ok := parseGit(c); ok && (mode == GitOff || call.reaches(remotes)) {
			return c.String()
		}
	}
	return ""
}
