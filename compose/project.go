package compose

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// The two names that a project's rules go by.
const (
	AgentsFile = "AGENTS.md"
	ClaudeFile = "CLAUDE.md"
)

// ProjectRules says where the project's rules were found.
type ProjectRules struct {
	// File is empty when the project has no rules.
	File string `json:"file,omitempty"`
	// Branch is the default branch, when the rules were read from it and are not on disk.
	Branch string `json:"branch,omitempty"`
	// Ignored is the other file, when both exist and differ.
	Ignored string `json:"ignored,omitempty"`
	Text    string `json:"-"`
}

// ProjectSource is where a project's rules are looked for.
type ProjectSource struct {
	// Worktree is the session's. Before there is one, it is the checkout.
	Worktree, Checkout OnDisk
	// Edited reports whether the user has uncommitted edits to a file in the checkout,
	// or has committed ones that the session lacks.
	Edited func(file string) bool
	// Tracked are the files that git tracks among the Pathspecs, and Carried the untracked ones that a session gets.
	Tracked, Carried []string
	// DefaultBranch is asked only if the worktree has no rules.
	DefaultBranch func() (name string, read func(file string) (gitops.Blob, error), err error)
}

// AddProjectRules finds the project's rules, and puts them between the catalogue's and omh's.
func (p *Profile) AddProjectRules(source ProjectSource) error {
	project, err := p.findRules(source.Worktree.Read)
	if err == nil && project.File == "" {
		project, err = p.findOnDefaultBranch(source)
	}
	if err != nil {
		return err
	}
	p.Project = project
	p.noteLackedEdits(source)
	at := slices.IndexFunc(p.Rules, func(r Rule) bool { return r.Tier == FromOmh })
	if at < 0 {
		at = len(p.Rules)
	}
	p.Rules = slices.Insert(p.Rules, at, p.projectContext(source, p.mainRule())...)
	return nil
}

// mainRule returns the rule for the project's own file, or nil if it has none.
func (p *Profile) mainRule() *Rule {
	project := p.Project
	if project.File == "" {
		return nil
	}
	from := "the project: " + project.File
	if project.Branch != "" {
		from += " on " + project.Branch
	}
	if project.File == ClaudeFile {
		p.notify(notice.New("claude-md", "the project's rules are in %s, which other harnesses don't read outside omh",
			ClaudeFile).
			Hinting("git mv %s %s", ClaudeFile, AgentsFile))
	}
	return &Rule{Name: ProjectPlace, Tier: FromProject, From: from, Text: project.Text}
}

func (p *Profile) findRules(read func(file string) (string, error)) (ProjectRules, error) {
	var found ProjectRules
	for _, file := range []string{AgentsFile, ClaudeFile} {
		text, err := read(file)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case errors.Is(err, ErrLeavesRepository):
			n := notice.New("rules-link", "%s is not read: it is %v", file, ErrLeavesRepository).
				Hinting("%s", notice.HintOf(err))
			if !slices.Contains(p.Notices, n) {
				p.notify(n)
			}
		case err != nil:
			return found, err
		case found.File == "" || strings.TrimSpace(found.Text) == "@"+file:
			found = ProjectRules{File: file, Text: text}
		case !found.SameAs(text) && !found.OnlyImportedBy(text):
			found.Ignored = file
		}
	}
	return found, nil
}

// SameAs reports whether text is a copy of the project's rules.
func (r ProjectRules) SameAs(text string) bool {
	return strings.TrimSpace(text) == strings.TrimSpace(r.Text)
}

// ImportedBy reports whether text pulls the project's rules in with an @ import.
func (r ProjectRules) ImportedBy(text string) bool {
	isImport := func(word string) bool { return word == "@"+r.File || word == "@./"+r.File }
	for i, part := range strings.Split(text, "```") {
		if i%2 == 0 && slices.ContainsFunc(strings.Fields(part), isImport) {
			return true
		}
	}
	return false
}

// OnlyImportedBy reports whether text is that import and nothing more.
func (r ProjectRules) OnlyImportedBy(text string) bool {
	return len(strings.Fields(text)) == 1 && r.ImportedBy(text)
}

func (p *Profile) findOnDefaultBranch(source ProjectSource) (ProjectRules, error) {
	branch, readBlob, err := source.DefaultBranch()
	if err != nil || branch == "" {
		return ProjectRules{}, err
	}
	found, err := p.findRules(func(file string) (string, error) {
		target := file
		for range maxLinks {
			blob, err := readBlob(target)
			if err != nil {
				return "", err
			} else if !blob.Link {
				return textfile.Decode(blob.Content, branch+":"+file)
			}
			var inside bool
			target, inside = linkTarget(target, string(blob.Content))
			if !inside {
				return "", leaves(file)
			}
		}
		return "", fs.ErrNotExist
	})
	if found.File != "" {
		found.Branch = branch
	}
	return found, err
}

func (p *Profile) noteLackedEdits(source ProjectSource) {
	if source.Worktree == source.Checkout {
		return
	}
	for _, file := range []string{AgentsFile, ClaudeFile} {
		text, err := source.Checkout.Read(file)
		if err != nil {
			continue
		}
		if !p.Project.SameAs(text) && source.Edited(file) {
			p.notify(notice.New("rules-edited", "your checkout has edits to %s that this session lacks", file).
				Hinting("commit them and run git omh s sync, or launch with --new --with-changes"))
		}
		return
	}
}

// noteHiddenText shows the lines that say more to a model than to a reader.
func (p *Profile) noteHiddenText(project ProjectRules) {
	const shown = 5
	var lines []string
	for i, line := range strings.Split(project.Text, "\n") {
		if hidesText(line) {
			lines = append(lines, fmt.Sprintf("%s: %.200s", notice.Place(project.File, i+1), notice.EscapeLine(line)))
		}
	}
	if lines != nil {
		p.notify(notice.New("hidden-text", "%s has invisible or bidirectional characters on %s",
			project.File, notice.Count(len(lines), "line")).
			Showing(strings.Join(lines[:min(len(lines), shown)], "\n")).
			Hinting("read them, and remove the characters unless they are needed"))
	}
}

// hidesText lets a joiner pass after a visible non-ASCII character, as emoji and Persian need.
func hidesText(line string) bool {
	previous := ' '
	for _, r := range line {
		joins := (r == '\u200d' || r == '\u200c') && previous > unicode.MaxASCII && !notice.Hidden(previous)
		if r != '\t' && notice.Hidden(r) && !joins {
			return true
		}
		previous = r
	}
	return false
}
