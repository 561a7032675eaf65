package guard

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

const worktree = "/work"

// Rules are what the guard refuses beyond the loss of work.
type Rules struct {
	// Deny holds the user's deny_commands. Each is a program and arguments that
	// follow it in that order, next to each other or not, with * and ? as wildcards.
	Deny []string
	// Logins are the absolute paths of the harness's login files.
	Logins []string
}

// refusal returns why script may not run from dir, or "".
func (r Rules) refusal(script, dir string, vars map[string]string) string {
	home := vars["HOME"]
	for _, c := range commandsOf(script, dir, vars) {
		if call, ok := parseGit(c); ok && call.discards() {
			return fmt.Sprintf(
				"`%s` throws away uncommitted work. Name the files to change, or keep the work with `git stash -u`.", c)
		}
		if folder := c.wipes(home); folder != "" {
			return fmt.Sprintf("`%s` deletes everything in %s. Name what to remove.", c, folder)
		}
		if device := c.device(); device != "" {
			return fmt.Sprintf("The command writes to the device %s.", notice.EscapeLine(device))
		}
		if i := slices.IndexFunc(r.Logins, func(login string) bool { return c.opens(login, home) }); i >= 0 {
			return fmt.Sprintf("The command would open %s, which holds a login. No task needs it.", r.Logins[i])
		}
		if i := slices.IndexFunc(r.Deny, c.matches); i >= 0 {
			return fmt.Sprintf("`%s` matches %q in the user's deny_commands. Leave it for the user to run.",
				c, r.Deny[i])
		}
	}
	return ""
}

// wipes returns the folder that must survive and that c empties, or "".
func (c command) wipes(home string) string {
	var targets []string
	switch c.name() {
	case "rm":
		if options, operands := (wrapper{}).parseMixed(c.words[1:]); options.has("r R recursive") {
			targets = operands
		}
	case "find":
		targets = unconditionalDelete(c.words[1:])
	}
	for _, target := range targets {
		if target == "" {
			continue
		}
		target = resolve(c.dir, target)
		if listed("* ** .* .[!.]* .??*", path.Base(target)) {
			target = path.Dir(target)
		}
		for _, kept := range []string{worktree, worktree + "/.git", home} {
			if kept != "" && within(kept, target) {
				return kept
			}
		}
	}
	return ""
}

// unconditionalDelete returns the folders of a find that deletes with no test to spare a file.
func unconditionalDelete(args []string) []string {
	first := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if !slices.Contains(args, "-delete") {
		return nil
	}
	for _, arg := range args[first:] {
		if !listed("-delete -depth -print -xdev -mindepth 1 -type f", arg) {
			return nil
		}
	}
	if first == 0 {
		return []string{"."}
	}
	return args[:first]
}

// device returns the device that c writes to, or "".
func (c command) device() string {
	written := slices.Clone(c.writes)
	switch name := c.name(); {
	case name == "dd":
		for _, arg := range c.words {
			if file, ok := strings.CutPrefix(arg, "of="); ok {
				written = append(written, file)
			}
		}
	case name == "cp":
		written = c.words[len(c.words)-1:]
	case listed("tee shred wipefs blkdiscard mkswap mke2fs truncate", name), strings.HasPrefix(name, "mkfs"):
		written = c.words[1:]
	}
	for _, file := range written {
		name, isDevice := strings.CutPrefix(file, "/dev/")
		harmless := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
		if isDevice && known(name) &&
			!slices.ContainsFunc(
				strings.Fields("null zero full random urandom std tty fd/ pts/ shm tcp/ udp/"),
				harmless,
			) {
			return file
		}
	}
	return ""
}

// opens reports whether c could read the file login.
func (c command) opens(login, home string) bool {
	files := c.reads
	if len(c.words) > 0 && !listed("echo printf ls stat test [", c.name()) {
		files = c.words[1:]
	}
	folder := path.Dir(login)
	return slices.ContainsFunc(files, func(file string) bool {
		// As in --file=PATH, if=PATH and curl's @PATH.
		file = resolve(c.dir, strings.TrimPrefix(file[strings.IndexByte(file, '=')+1:], "@"))
		if file == login || folder == home {
			return file == login
		}
		globbed, _ := path.Match(path.Base(file), path.Base(login)) // a bad pattern is a plain name
		return globbed && path.Dir(file) == folder || file == folder && listed("cp tar zip rsync grep rg", c.name())
	})
}

// matches reports whether c fits an entry of deny_commands.
func (c command) matches(pattern string) bool {
	wanted := strings.Fields(pattern)
	if len(wanted) == 0 || len(c.words) == 0 || !fits(path.Base(wanted[0]), c.name()) {
		return false
	}
	wanted = wanted[1:]
	for _, arg := range c.words[1:] {
		if len(wanted) > 0 && fits(wanted[0], arg) {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0 || slices.Equal(wanted, []string{"*"})
}

func fits(wildcard, word string) bool {
	if !strings.ContainsAny(wildcard, "*?") {
		return wildcard == word
	}
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(wildcard))
	matched, _ := regexp.MatchString("(?s)^"+expression+"$", word) // it fails only on a pattern that is not UTF-8
	return matched
}

func within(file, folder string) bool {
	return file == folder || strings.HasPrefix(file, strings.TrimSuffix(folder, "/")+"/")
}

// String spells the command on one short line, for a reason.
func (c command) String() string {
	const limit = 200
	text := []rune(notice.EscapeLine(spell(c.words)))
	if len(text) > limit {
		return string(text[:limit]) + unknown
	}
	return string(text)
}

// spell quotes only the words that would not stay one word.
func spell(words []string) string {
	spelt := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n'\"\\$`;&|<>()#") {
			spelt[i] = notice.Command(word)
		}
	}
	return strings.Join(spelt, " ")
}
