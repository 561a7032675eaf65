package guard

import (
	"path"
	"slices"
	"strings"
)

// quoting is what can stand between two letters of a name and vanish, as a
// bracket expression holds it in a shell script.
const quoting = `\'\"\\\$`

// escapes matches $'…\…', in which any letter can be spelt as a number.
const escapes = `*\$[` + quoting + `]*\\*`

// GitGlobs is the prefilter for GitMain in a mode. See Rules.Globs.
func GitGlobs(mode string) []string {
	if mode == GitOff {
		return tidy(wordGlobs("git"))
	}
	return tidy(wordGlobs(remoteVerbs))
}

// Globs is the prefilter for Main: a script that matches none is never refused,
// so its hook need start no process. Each is shell source for a pattern of a
// case statement, to be joined with "|" and not quoted again.
func (r Rules) Globs() []string {
	globs := slices.Concat(
		wordGlobs("rm delete "+discardingVerbs),
		// Everything under /dev but the ever-present /dev/null.
		splitGlobs("/dev"), []string{"*/dev", "*/dev[!/a-z]*"}, departures("/dev/", "null"),
	)
	for _, login := range r.Logins {
		globs = slices.Concat(globs, nameGlobs(path.Base(login)), nameGlobs(path.Base(path.Dir(login))),
			nameGlobs(homeSuffix))
	}
	for _, pattern := range r.Deny {
		if words := strings.Fields(pattern); len(words) > 0 {
			globs = append(globs, nameGlobs(path.Base(words[0]))...)
		}
	}
	return tidy(globs)
}

// wordGlobs match each of words, however it is quoted, unless more letters follow.
func wordGlobs(words string) []string {
	var globs []string
	for word := range strings.FieldsSeq(words) {
		globs = append(append(globs, "*"+word, "*"+word+"[!a-z]*"), splitGlobs(word)...)
	}
	return globs
}

// nameGlobs match a name that may hold wildcards or any other character, by a plain part of it.
func nameGlobs(name string) []string {
	const enough = 6
	part := ""
	for run := range strings.FieldsFuncSeq(name, func(r rune) bool { return !isPlain(r) }) {
		if len(run) > len(part) {
			part = run
		}
	}
	if part == "" {
		return []string{"*"}
	}
	part = part[:min(len(part), enough)]
	return append(splitGlobs(part), "*"+part+"*")
}

func isPlain(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '.' || r == '_'
}

// splitGlobs match text where quoting first interrupts it. What follows the
// quote is the next letter, more quoting, or the end of a continued line.
func splitGlobs(text string) []string {
	var globs []string
	for i := 1; i < len(text); i++ {
		globs = append(globs, "*"+text[:i]+"["+quoting+"]["+quoting+text[i:i+1]+"[:cntrl:]]*")
	}
	return globs
}

// departures match prefix wherever it is not followed by all of rest.
func departures(prefix, rest string) []string {
	var globs []string
	for i := range rest {
		globs = append(globs, "*"+prefix+rest[:i], "*"+prefix+rest[:i]+"[!"+rest[i:i+1]+"]*")
	}
	return globs
}

func tidy(globs []string) []string {
	globs = append(globs, escapes)
	slices.Sort(globs)
	return slices.Compact(globs)
}
