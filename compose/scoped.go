package compose

import (
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/markdown"
	"github.com/git-omh/git-omh/internal/workspace/scoped"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// addScoped composes this machine's AGENTS.COMPOSE.md files, and accounts for the others.
func (c *composer) addScoped() {
	if c.RepoOnly {
		return
	}
	c.Scoped = scoped.Discover(scoped.Machine{
		Roots:  c.Settings.ComposeRoots,
		Home:   c.Home.User,
		Scopes: c.Settings.Scopes,
	})
	c.Notices = append(c.Notices, c.Scoped.Notices...)
	for _, source := range slices.Concat(c.Scoped.In, c.Scoped.Out) {
		entry := Entry{
			Kind:   Rules,
			Name:   source.Slug,
			Tier:   FromSource,
			State:  Off,
			File:   c.Home.Label(source.Path),
			Scoped: true,
		}
		entry.Reason, entry.DecidedBy = c.explain(source)
		if source.Reason.In() {
			entry.State = On
			c.addRule(Rule{Name: source.Slug, Tier: FromSource, From: "the source: " + source.Slug},
				markdown.Document{File: entry.File, Skipped: source.Skipped, Text: source.Text})
		}
		c.Entries = append(c.Entries, entry)
	}
}

func (c *composer) explain(source scoped.RuleSet) (reason string, by settings.Origin) {
	roots, _ := c.Settings.Lookup("compose_roots")
	switch source.Reason {
	case scoped.Always:
		return "its front matter says always", roots.Origin
	case scoped.Undeclared:
		return "its front matter has neither scopes nor always", roots.Origin
	case scoped.Unreadable:
		return "it can't be read", roots.Origin
	case scoped.Shadowed:
		return "another checkout has the same name", roots.Origin
	default:
		return c.explainScopes(source.Scopes)
	}
}

const scopedTo = "scoped to "

// ByScopes reports whether this machine's scopes decided the entry.
func (e Entry) ByScopes() bool { return strings.HasPrefix(e.Reason, scopedTo) }

func (c *composer) explainScopes(tags scoped.Tags) (reason string, by settings.Origin) {
	scopes, isSet := c.Settings.Lookup("scopes")
	if !isSet {
		scopes.Layer = settings.Default
	}
	machine := "no scopes"
	if len(c.Settings.Scopes) > 0 {
		machine = strings.Join(c.Settings.Scopes, ", ")
	}
	return scopedTo + strings.Join(tags, ", ") + ", and this machine has " + machine, scopes.Origin
}

// scopeRules drops each catalogue rule that is scoped to other machines. One for this machine
// passes a repository's list, which never names it, and follows the rules that are listed.
func (c *composer) scopeRules(offers, chosen []offer) []offer {
	for _, o := range offers {
		text, err := o.read()
		if err != nil {
			continue // reported when it is added, if it is chosen
		}
		tags, err := scoped.TagsOf(text, o.file)
		if tags == nil && err == nil {
			continue
		}
		c.fail(err)
		entry := &c.Entries[slices.IndexFunc(c.Entries, func(e Entry) bool {
			return e.Kind == Rules && e.File == o.file
		})]
		entry.Scoped = true
		switch {
		case !tags.Shares(c.Settings.Scopes):
			entry.State, chosen = Off, slices.DeleteFunc(chosen, func(other offer) bool { return other.file == o.file })
		case entry.State == On:
		case c.byRepository(entry.DecidedBy):
			entry.State, chosen = On, append(chosen, o)
		default:
			continue // the user's own list leaves it out
		}
		entry.Reason, entry.DecidedBy = c.explainScopes(tags)
	}
	return chosen
}
