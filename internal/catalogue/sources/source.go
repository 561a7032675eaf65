// Package sources shares catalogue entries through git. A repository's settings
// name its sources, and its lock pins each to a commit and to content hashes.
package sources

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// A Source is a git repository, or a part of one, that holds catalogue entries.
type Source struct {
	Name string `toml:"name" json:"name"`
	URL  string `toml:"url" json:"url"`
	// Ref is what an update follows. Empty is the repository's default branch.
	Ref  string `toml:"ref,omitempty" json:"ref,omitempty"`
	Path string `toml:"path,omitempty" json:"path,omitempty"`
}

// Declared returns the sources in the committed settings, by name.
// Those of other layers have no place in a lock that is committed.
func Declared(resolved *settings.Settings) ([]Source, error) {
	var declared []Source
	for _, file := range resolved.Files {
		committed := settings.Resolve([]*settings.File{file}, func(settings.Assignment) bool { return true })
		for name, s := range committed.Sources {
			source, at := Source{name, s.URL, s.Ref, s.Path}, committed.Under("sources", name)[0]
			if file.Layer != settings.Committed {
				return nil, notice.Errorf("sources are pinned for a whole team, so only %s can name them",
					settings.CommittedFile).
					At(at.File, at.Line).Hinting("move it there, or remove it")
			}
			if err := source.check(); err != nil {
				return nil, err.At(at.File, at.Line)
			}
			declared = append(declared, source)
		}
	}
	slices.SortFunc(declared, func(a, b Source) int { return strings.Compare(a.Name, b.Name) })
	return declared, nil
}

// Typed reads URL[#REF] and PATH as they were typed in the folder prefix of a checkout.
func Typed(address, subfolder, name, prefix string) (Source, error) {
	s := Source{Name: name, Path: strings.Trim(path.Clean(subfolder), "/")}
	s.URL, s.Ref, _ = strings.Cut(address, "#")
	if s.Path == "." {
		s.Path = ""
	}
	placed := s
	if s.relative() {
		placed.URL = path.Join(prefix, s.URL)
	}
	s.Name = cmp.Or(name, placed.defaultName())
	if err := s.check(); err != nil {
		return s, err
	}
	s.URL = placed.URL
	return s, nil
}

// project is the last word of the URL.
func (s Source) project() string {
	address := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(s.URL, "/"), ".git"), "/")
	return address[strings.LastIndexAny(address, "/:")+1:]
}

func (s Source) defaultName() string {
	name := s.project()
	if s.Path != "" {
		name += "-" + strings.TrimSuffix(path.Base(s.Path), ".md")
	}
	return cmp.Or(strings.TrimLeft(name, ".-"), "source")
}

// local goes by git's own rule: a colon before any slash means another machine.
func (s Source) local() bool {
	first, _, _ := strings.Cut(s.URL, "/")
	return !strings.Contains(first, ":")
}

func (s Source) relative() bool { return s.local() && !filepath.IsAbs(s.URL) }

// transports are those that only move data. Any other names a helper program.
const transports = "https:http:ssh:git:file"

// check refuses whatever git could take for an option or a program, since a source may come from a clone.
func (s Source) check() *notice.Error {
	scheme, rest, hasScheme := strings.Cut(s.URL, "://")
	if !hasScheme {
		rest = s.URL
	}
	host, _, _ := strings.Cut(rest, "/")
	beforeAddress, _, _ := strings.Cut(host, "[") // an IPv6 address may hold ::
	parsed, _ := url.Parse(s.URL)
	switch {
	case s.URL == "":
		return notice.Errorf("the source %s has no url", s.Name).Hinting("git omh add URL writes one")
	case strings.HasPrefix(rest, "-") || strings.Contains(host, "@-") || strings.Contains(beforeAddress, "::") ||
		hasScheme && !slices.Contains(strings.Split(transports, ":"), scheme) || strings.ContainsFunc(s.URL, notice.Hidden):
		return notice.Errorf("the url %q could make git run a program", redact.Text(s.URL)).
			Hinting("use an https, ssh or git URL, or a path")
	case redact.Text(s.URL) != s.URL || parsed != nil && hasPassword(parsed):
		return notice.Errorf("the url of the source %s holds a credential, and would be committed", s.Name).
			Hinting("leave it out, and let git's credential helper supply it")
	case strings.IndexAny(s.Ref, "-+") == 0 || strings.ContainsAny(s.Ref, " :*?[^~\\") ||
		strings.ContainsFunc(s.Ref, notice.Hidden):
		return notice.Errorf("%q is not a branch, a tag or a commit", s.Ref).Hinting("for example: URL#v1")
	case s.Path != "" && !filepath.IsLocal(s.Path):
		return notice.Errorf("the path %q leads out of its source", s.Path).
			Hinting("give it from the top of that repository, as in skills/review")
	}
	return compose.CheckName(s.Name)
}

func hasPassword(u *url.URL) bool {
	_, isSet := u.User.Password()
	return isSet
}
