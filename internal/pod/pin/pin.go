// Package pin names one exact version of an npm package, with its checksum.
package pin

import (
	"regexp"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/internal/notice"
)

// A Package is one exact version of an npm package. Its dependencies are not installed.
type Package struct {
	Name, Version string
	// Integrity is the checksum as npm spells it, "sha512-…". Empty takes the registry's word, once.
	Integrity string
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
	}
	return nil
}
