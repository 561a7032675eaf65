package review

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

// A Risk is a change that deserves a second look. It never holds a secret.
type Risk struct {
	// Kind is dependencies, ci, agent-setup, tests, secret or host.
	Kind string `json:"kind"`
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	What string `json:"what"`
}

// A watched kind of file is a risk whenever it changes. A pattern is a glob of
// a file's name, or a folder if it ends in a slash.
type watched struct{ kind, what, patterns string }

func watchedFiles() []watched {
	return []watched{
		{
			"dependencies",
			"changes dependencies",
			"go.mod go.sum go.work package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock* .npmrc " +
				"Cargo.toml Cargo.lock requirements*.txt pyproject.toml setup.py setup.cfg poetry.lock uv.lock Pipfile* Gemfile* *.gemspec composer.json composer.lock " +
				"pom.xml build.gradle* *.csproj mix.exs Package.swift .gitmodules",
		},
		{
			"ci",
			"changes what CI runs",
			".github/workflows/ .github/actions/ .circleci/ .buildkite/ .woodpecker/ .forgejo/workflows/ .gitea/workflows/ .ci/ " +
				".gitlab-ci.yml .travis.yml .drone.yml Jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml .pre-commit-config.yaml CODEOWNERS",
		},
		{"agent-setup", "changes what later agents are told or run", ".omh/ AGENTS.md CLAUDE.md"},
	}
}

func (w watched) covers(file string) bool {
	return slices.ContainsFunc(strings.Fields(w.patterns), func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(file))
		return matched || strings.HasSuffix(pattern, "/") && strings.Contains("/"+file, "/"+pattern)
	})
}

var (
	testFile = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|/)(tests?|__tests__|spec)/|(^|/)test_[^/]*$|[._](test|spec)\.\w+$|Tests?\.\w+$`)
	})
	testCase = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`^\s*(func (Test|Fuzz)|(async )?def test_|(it|test)[( ]['"` + "`" + `]|#\[(\w+::)?test\b|@Test\b|\[(Fact|Test)\])`,
		)
	})
	testSkip = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`\bt\.Skip(f|Now)?\(|\b(it|test|describe|pytest|unittest|mark)\.(skip|only)\b|\bx(it|describe)\(|#\[ignore|@(Disabled|Ignore)\b`,
		)
	})
)

func risksOf(ctx context.Context, git gitops.Git, changes session.Changes) ([]Risk, error) {
	risks := []Risk{}
	for _, w := range watchedFiles() {
		for _, file := range changes.Files {
			if w.covers(file.Path) {
				risks = append(risks, Risk{Kind: w.kind, Path: file.Path, What: w.what})
			}
		}
	}
	patch, err := patchOf(ctx, git, changes.Fork, changes.Tree, 0)
	for _, e := range editsIn(patch) {
		risks = append(append(risks, e.testRisks()...), e.secrets()...)
	}
	for _, hazard := range changes.Hazards {
		risks = append(risks, Risk{Kind: "host", What: hazard.Text})
	}
	return risks, err
}

func (e *edit) testRisks() []Risk {
	if e.deleted && testFile().MatchString(e.path) {
		return []Risk{{Kind: "tests", Path: e.path, What: "deletes a test file"}}
	}
	var risks []Risk
	if fewer := matches(testCase(), e.removed) - matches(testCase(), e.added); fewer > 0 {
		risks = append(risks, Risk{Kind: "tests", Path: e.path, What: "removes " + notice.Count(fewer, "test")})
	}
	if matches(testSkip(), e.added) > matches(testSkip(), e.removed) {
		risks = append(
			risks,
			Risk{
				Kind: "tests",
				Path: e.path,
				Line: e.lines[slices.IndexFunc(e.added, testSkip().MatchString)],
				What: "skips tests",
			},
		)
	}
	return risks
}

func matches(pattern *regexp.Regexp, lines []string) (count int) {
	for _, line := range lines {
		if pattern.MatchString(line) {
			count++
		}
	}
	return count
}

func (e *edit) secrets() []Risk {
	var risks []Risk
	for _, found := range redact.Find(strings.Join(e.added, "\n")) {
		risks = append(
			risks,
			Risk{
				Kind: "secret",
				Path: e.path,
				Line: e.lines[found.Line-1],
				What: fmt.Sprintf("adds what looks like a secret (%s)", found.Kind),
			},
		)
	}
	return risks
}
