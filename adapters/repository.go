package adapters

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
)

// withoutNative takes out the repository's rules that the harness reads by itself.
// main is the file through which it reads the main ones, if it does.
func (r *renderer) withoutNative(rules []compose.Rule, main string) []compose.Rule {
	places := append(r.nestedFallback(), r.adapter.ReadsFromRepo...)
	reads := func(place compose.Place) bool {
		found := slices.Contains(places, place.Path) || place.Path == compose.ProjectPlace && main != ""
		return found && (!place.Included || r.adapter.Rules.Imports)
	}
	return slices.DeleteFunc(rules, func(rule compose.Rule) bool {
		at := slices.IndexFunc(rule.Places, reads)
		if at < 0 {
			return false
		}
		file := rule.Name
		if rule.Name == compose.ProjectPlace {
			file = main
			if main == "" {
				file = rule.Places[at].Path
			}
		}
		r.Staged = append(r.Staged, Staged{compose.Rules, rule.Name, path.Join(r.target.Project, file), true})
		return true
	})
}

// nestedFallback returns the place that the harness reads only for want of its own file, if it does.
func (r *renderer) nestedFallback() []string {
	reads := r.adapter.Rules.Reads
	if !r.adapter.Rules.ReadsLastNested || len(reads) == 0 {
		return nil
	}
	for _, file := range reads[:len(reads)-1] {
		if _, err := r.target.Worktree.Read(file); err == nil {
			return nil
		}
	}
	return []string{compose.NestedPrefix + reads[len(reads)-1]}
}

// repoSkills returns a rule that lists the repository's skills which the harness wouldn't find, as
// harnesses list their own. They aren't copied, since the agent can write them and make them links.
func (r *renderer) repoSkills() (rules []compose.Rule) {
	known := map[string]bool{}
	for _, skill := range r.profile.RepoSkills {
		known[skill.Name] = known[skill.Name] || slices.Contains(r.adapter.ReadsFromRepo, skill.Place)
	}
	var list strings.Builder
	for _, skill := range r.profile.RepoSkills {
		if known[skill.Name] {
			continue
		}
		known[skill.Name] = true
		if skill.Description == "" {
			r.profile.RepoFiles = append(r.profile.RepoFiles, compose.RepoFile{Path: skill.File})
			continue
		}
		file := path.Join(r.target.Project, skill.File)
		fmt.Fprintf(&list, "- %s: %.1024s\n", file, strings.Join(strings.Fields(skill.Description), " "))
		r.Staged = append(r.Staged, Staged{compose.Skills, skill.Name, file, true})
	}
	if list.Len() == 0 {
		return nil
	}
	return []compose.Rule{{
		Name: "project-skills",
		Tier: compose.FromProject,
		From: "the project: its skills",
		Text: "When a task fits one of these descriptions, read that file first, and follow it.\n\n" + list.String(),
	}}
}

// noteRepoFiles names what the repository has for agents, and this one doesn't get.
func (r *renderer) noteRepoFiles() {
	var unread, untracked []string
	for _, file := range r.profile.RepoFiles {
		reads := slices.Contains(r.adapter.ReadsFromRepo, file.Path)
		switch {
		case file.Untracked && (reads || compose.HoldsSkills(file.Path)):
			untracked = append(untracked, file.Path)
		case !reads:
			unread = append(unread, file.Path)
		}
	}
	if untracked != nil {
		r.Notices = append(r.Notices, notice.New("untracked-context",
			"git doesn't track %s, so a session doesn't have it", notice.Some(untracked, 8)).
			Hinting("commit it, or add it to carry_in with %s",
				notice.Command(append([]string{"git", "omh", "repo", "set", "carry_in"}, untracked...)...)))
	}
	if unread != nil {
		r.Notices = append(r.Notices, notice.New("unread-context",
			"%s doesn't get the repository's %s", r.adapter.Title, notice.Some(unread, 8)).
			Hinting("git omh import --repo takes its hooks; copy the rest into your catalogue"))
	}
}
