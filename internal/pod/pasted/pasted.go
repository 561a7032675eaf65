// Package pasted recognises the paths that a terminal types when files are dropped on it, or pasted.
package pasted

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// MaxText is the longest paste that can be a list of files.
const MaxText = 16 << 10

// Files returns the files of this machine that text names, or nil if it holds anything else.
// Each must be written as an absolute path, a path from ~, or a file URL.
func Files(text string) []string {
	if len(text) > MaxText {
		return nil
	}
	// Some terminals quote a path as a shell would need it, and others leave its spaces as they are.
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	if files := filesOf(lines); files != nil {
		return files
	}
	return filesOf(words(text))
}

// MayBecomeFiles reports whether text names a file of this machine, among paths that don't exist yet.
func MayBecomeFiles(text string) bool {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	return len(text) <= MaxText && (namesAFile(lines) || namesAFile(words(text)))
}

func namesAFile(spellings []string) bool {
	isText := func(spelling string) bool { return !filepath.IsAbs(pathOf(strings.TrimSpace(spelling))) }
	isFile := func(spelling string) bool { return filesOf([]string{spelling}) != nil }
	return !slices.ContainsFunc(spellings, isText) && slices.ContainsFunc(spellings, isFile)
}

func filesOf(spellings []string) []string {
	var files []string
	for _, spelling := range spellings {
		file := pathOf(strings.TrimSpace(spelling))
		if !filepath.IsAbs(file) {
			return nil
		}
		file = filepath.Clean(file)
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			return nil
		}
		files = append(files, file)
	}
	return files
}

func pathOf(spelling string) string {
	if rest, inHome := strings.CutPrefix(spelling, "~/"); inHome {
		home, _ := os.UserHomeDir() // without one the path isn't absolute
		return filepath.Join(home, rest)
	}
	address, err := url.Parse(spelling)
	if err == nil && address.Scheme == "file" && (address.Host == "" || address.Host == "localhost") {
		return address.Path
	}
	return spelling
}

// words splits text as a shell does, and expands nothing. An open quote gives nil.
func words(text string) []string {
	var all []string
	var word strings.Builder
	var quote rune
	escaped := false
	for _, r := range text + " " {
		switch {
		case escaped:
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'':
			escaped = true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case quote != 0 || r > unicode.MaxASCII || !unicode.IsSpace(r): // macOS names screenshots with a narrow space
			word.WriteRune(r)
		case word.Len() > 0:
			all = append(all, word.String())
			word.Reset()
		}
	}
	if word.Len() > 0 {
		return nil
	}
	return all
}
