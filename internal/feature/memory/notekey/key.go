package notekey

import (
	"cmp"
	"regexp"
	"sync"

	"github.com/git-omh/git-omh/internal/notice"
)

// MaxLength is the longest key, in bytes.
const MaxLength = 120

// keyPart is lower case, so that two keys never share a file where names ignore case.
const keyPart = `[a-z0-9][a-z0-9._-]*`

var keyPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^` + keyPart + `(?:/` + keyPart + `)*$`)
})

// Valid reports whether key is spelt as a key must be.
func Valid(key string) bool { return len(key) <= MaxLength && keyPattern().MatchString(key) }

// CheckVersion refuses a note or a memory.toml that a newer omh wrote.
func CheckVersion(version int, label string) error {
	if cmp.Or(version, FormatVersion) != FormatVersion {
		return notice.Errorf("has version %d, and this omh reads version %d", version, FormatVersion).
			At(label, 0).
			Hinting("upgrade omh")
	}
	return nil
}

// FormatVersion is that of notes and of memory.toml. A file that states none has this one.
const FormatVersion = 1
