// Package pin names one exact version of an npm package, with its checksum.
package pin

import (
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/internal/notice"
)

// A Package is one exact version of an npm package. Of its dependencies, only those in Lock are installed.
type Package struct {
	Name, Version string
	// Integrity is the checksum as npm spells it, "sha512-…". Empty takes the registry's word, once.
	Integrity string
	// Lock is the text of a package-lock.json, whose packages go into the package's node_modules.
	// CPU, as npm spells it, picks among those that have a build for each. The default is the host's.
	Lock, CPU string
	// Embedded names a self-extracting program in the package. Its archive is unpacked beside it, in NAME.d.
	Embedded string
}

func (p Package) String() string { return p.Name + "@" + p.Version }

var (
	packageName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*$`)
	})
	exactVersion = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\d+\.\d+\.\d+([-+][0-9A-Za-z.+-]+)?$`)
	})
)

// Validate refuses what npm would take for a range, a folder or a repository, whose scripts it might run.
func (p Package) Validate() error {
	switch {
	case !packageName().MatchString(p.Name):
		return notice.Errorf("%q is not the name of an npm package", p.Name).Hinting("write it as name or @scope/name")
	case !exactVersion().MatchString(p.Version):
		return notice.Errorf("%q is not an exact version of %s", p.Version, p.Name).
			Hinting("choose one from: npm view %s versions", p.Name)
	case p.Integrity != "" && !strings.HasPrefix(p.Integrity, "sha512-"):
		return notice.Errorf("the checksum of %s is not a sha512", p).
			Hinting("take it from: npm view %s dist.integrity", p)
	case p.Embedded != "" && !fs.ValidPath(p.Embedded):
		return notice.Errorf("%q is not a file in %s", p.Embedded, p).Hinting("write its path from the package's top")
	}
	if p.Lock == "" {
		return nil
	}
	if _, err := ParseLock(p.Lock); err != nil {
		return notice.Errorf("the lock of %s: %w", p, err).
			Hinting("make it with: npm install --package-lock-only --save-exact DEPENDENCY")
	}
	return nil
}
