package compose

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// Input is what a Profile is made from.
type Input struct {
	Home     home.Home
	Settings *settings.Settings
	// Catalogue is opened here unless the caller has done so.
	Catalogue Catalogue
	// Repo is nil outside a repository.
	Repo RepoFiles
	// Remotes are the repository's git remotes, which git-notice needs.
	Remotes []string
	// RepoOnly judges the repository by itself, as a commit check must: the catalogue is not read.
	RepoOnly bool
}

// Compose resolves in. It returns every fault at once, beside a Profile of whatever was valid.
func Compose(in Input) (*Profile, error) {
	if in.Catalogue == nil && !in.RepoOnly {
		in.Catalogue = OpenCatalogue(in.Home)
	}
	c := &composer{Input: in, Profile: &Profile{Owner: in.Home}}
	if in.Repo != nil {
		c.inspectRepo()
	}
	c.switchFeatures()
	c.readNoteKeys()
	c.addScoped()
	for _, kind := range Kinds() {
		offers := c.offers(kind)
		chosen := c.choose(kind, offers)
		if kind == Rules {
			chosen = c.scopeRules(offers, chosen)
		}
		for _, o := range chosen {
			c.fail(c.add(kind, o))
		}
	}
	c.mergeHeadings()
	c.noteUnselected()
	c.overrideServers()
	c.addFeatures()
	return c.Profile, errors.Join(c.faults...)
}

type composer struct {
	Input
	*Profile
	servers map[string]Server
	faults  []error
}

func (c *composer) fail(err error) {
	if err != nil {
		c.faults = append(c.faults, err)
	}
}

// offers returns what the catalogue and the project supply of a kind, under valid names.
func (c *composer) offers(kind Kind) []offer {
	var offers []offer
	switch {
	case c.RepoOnly:
	case kind == MCP:
		offers = c.listServers()
	default:
		listed := c.Catalogue[kind]()
		c.fail(listed.err)
		offers, c.Notices = slices.Clone(listed.offers), append(c.Notices, listed.notices...)
	}
	if kind == Hooks && c.Repo != nil {
		offers = append(offers, c.projectHooks()...)
	}
	return slices.DeleteFunc(offers, func(o offer) bool {
		err := CheckOwnName(kind, o.name)
		if err != nil {
			c.fail(err.At(o.file, 0))
		}
		return err != nil
	})
}

// CheckOwnName is CheckName for something that a user supplies, which must not pose as omh's own.
func CheckOwnName(kind Kind, name string) *notice.Error {
	if err := CheckName(name); err != nil {
		return err
	}
	entry, taken := base.FindEntry(name)
	if taken && (kind == Rules || kind == Hooks || string(kind) == entry.Kind) {
		return notice.Errorf("%s is the name of omh's own %s %s, of the feature %s",
			name, Kind(entry.Kind).Noun(), entry.Name, entry.Feature).
			Hinting("give yours another name; to turn omh's off, run %s", entry.Remove)
	}
	return nil
}

func (c *composer) add(kind Kind, o offer) error {
	switch kind {
	case Skills:
		c.Skills = append(c.Skills, Skill{Name: o.name, Dir: filepath.Join(c.Home.Dir, string(Skills), o.name)})
		return nil
	case Plugins:
		return c.addPlugin(o)
	case MCP:
		server, err := c.servers[o.name].checked(o.name, o.file)
		if err == nil {
			c.Servers = append(c.Servers, server)
		}
		return err
	case Hooks:
		hook, err := o.hook()
		if err == nil {
			err = c.findScripts(&hook, o)
		}
		if err == nil {
			err = c.restoreNative(&hook, o)
		}
		if err == nil {
			c.Hooks = append(c.Hooks, hook)
		}
		return err
	}
	text, err := o.read()
	if err != nil {
		return err
	}
	if kind == Rules {
		return c.addCatalogueRule(o, text)
	}
	origin, err := c.currentOrigin(kind, o.name)
	document := Document{Name: o.name, File: o.file, Text: text, Origin: origin}
	if kind == Commands {
		c.Commands = append(c.Commands, document)
	} else {
		c.Subagents = append(c.Subagents, document)
	}
	return err
}

func (o offer) hook() (hooks.Hook, error) {
	text, err := o.read()
	if err != nil {
		return hooks.Hook{}, err
	}
	return hooks.Parse(o.name, text, o.file)
}
