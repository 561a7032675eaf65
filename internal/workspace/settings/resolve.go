package settings

import (
	"maps"
	"slices"

	"github.com/git-omh/git-omh/internal/notice"
)

// Resolve lays files over each other, weakest first. accepted says whether the
// user has trusted an assignment that needs it.
func Resolve(files []*File, accepted func(Assignment) bool) *Settings {
	s := &Settings{Files: files, InForce: map[string]Assignment{}}
	for _, file := range files {
		s.Notices = append(s.Notices, file.Notices...)
		for _, a := range file.Assignments {
			if s.admits(file, a, accepted) {
				s.InForce[a.Key.String()] = a
			}
		}
	}
	for _, d := range Definitions() {
		if d.Default != "" {
			d.store(s, Key{d.Key}, d.DefaultValue())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.InForce)) {
		a := s.InForce[name]
		if d, _ := Define(a.Key); d.store != nil {
			d.store(s, a.Key, a.Value)
		}
	}
	return s
}

func (s *Settings) admits(file *File, a Assignment, accepted func(Assignment) bool) bool {
	d, _ := Define(a.Key)
	if d.Class == PersonalOnly && file.Layer != Personal {
		s.Notices = append(s.Notices, notice.New("personal-setting",
			"%s: %s is ignored: only your personal settings can set it", a.Origin, a.Key).
			Hinting("git omh config set %s VALUE", a.Key))
		return false
	}
	if file.Believed || d.Class == Free {
		return true
	}
	own, isSet := s.Own(a.Key...)
	if !isSet {
		own.Value = d.DefaultValue()
	}
	switch {
	case own.Layer == Local:
		return false // the user's local value wins, so there is nothing to ask about
	case d.atLeastAsStrict(a.Value, own.Value):
		return true
	case d.Class == OnlyStricter:
		s.Notices = append(s.Notices, notice.New("weaker-setting",
			"%s: %s is ignored: a repository can't lower yours from %s", a.Origin, a.Key, own.Value).
			Hinting("git omh repo set %s %s", a.Key, a.Value.Text()))
		return false
	}
	guarded := Guarded{a, accepted(a)}
	s.Guarded = append(s.Guarded, guarded)
	if !guarded.Accepted {
		s.Notices = append(s.Notices, notice.New("untrusted-setting", "%s: %s is ignored until you trust it",
			a.Origin, a.Key).
			Hinting("git omh trust"))
	}
	return guarded.Accepted
}
