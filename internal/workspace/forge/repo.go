// Package forge is the site that hosts a repository. It talks to GitHub through the user's own gh,
// so that their login and their configuration just work. Of any other forge it knows only the address.
package forge

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// GitHub is the host of the public site.
const GitHub = "github.com"

// A Repo is a repository on a forge.
type Repo struct {
	// Remote is its name in git, or else its URL. Host is empty if it is on no site.
	Remote, Host string
	// Path is OWNER/NAME.
	Path string

	url string
}

// Of returns the repository behind a remote's name or URL.
func Of(ctx context.Context, config gitops.Config, remote string) Repo {
	r := Repo{Remote: remote, url: cmp.Or(config["remote."+remote+".url"], remote)}
	spelt := r.url
	if before, after, found := strings.Cut(spelt, ":"); found && !strings.HasPrefix(after, "//") {
		spelt = "ssh://" + before + "/" + strings.TrimPrefix(after, "/")
	}
	address, err := url.Parse(spelt)
	if err != nil {
		return r
	}
	path := strings.TrimSuffix(strings.Trim(address.Path, "/"), ".git")
	if !regexp.MustCompile(`^[\w.-]+(/[\w.-]+)+$`).MatchString(path) {
		return r
	}
	r.Host, r.Path = strings.ToLower(address.Hostname()), path
	if address.Scheme == "ssh" && r.Host != GitHub && r.Host != "" {
		r.Host = strings.TrimPrefix(behindAlias(ctx, r.Host), "ssh.")
	}
	return r
}

// behindAlias asks ssh's configuration, in which people give a host a name for each account. It connects to nothing.
func behindAlias(ctx context.Context, host string) string {
	settings, _ := exec.CommandContext(ctx, "ssh", "-G", "--", host).Output()
	for line := range strings.Lines(string(settings)) {
		if name, found := strings.CutPrefix(line, "hostname "); found {
			return strings.TrimSpace(name)
		}
	}
	return host
}

// Main returns the repository that issues and pull requests are in, chosen as gh chooses it.
func Main(ctx context.Context, config gitops.Config) (Repo, error) {
	remotes := config.Subsections("remote", "url")
	var chosen []string
	for name, value := range config.Subsections("remote", "gh-resolved") {
		if value == "base" {
			chosen = append(chosen, name)
		}
	}
	usual := []string{"upstream", "github", "origin"}
	for _, name := range slices.Concat(chosen, usual, slices.Sorted(maps.Keys(remotes))) {
		if remotes[name] != "" {
			return Of(ctx, config, name), nil
		}
	}
	return Repo{}, notice.Errorf("this repository has no remote").Hinting("git remote add origin URL")
}

// OnGitHub reports whether the host is GitHub's, or one that the user has set gh up for.
// gh would send its enterprise token to any host that it is pointed at.
func (r Repo) OnGitHub(ctx context.Context) bool {
	switch r.Host {
	case "":
		return false
	case GitHub, strings.ToLower(os.Getenv("GH_HOST")):
		return true
	}
	user, _ := gh(ctx, "config", "get", "--host", r.Host, "user").Output()
	return strings.TrimSpace(string(user)) != ""
}

// RequireGitHub is the error of a command that only works there.
func (r Repo) RequireGitHub(ctx context.Context, otherwise string) error {
	if r.OnGitHub(ctx) {
		return nil
	}
	return notice.Errorf("the remote %s is not on GitHub, or on a host that gh is logged in to", r.Remote).
		Hinting("%s", otherwise)
}

// Owner is the user or the organisation.
func (r Repo) Owner() string {
	owner, _, _ := strings.Cut(r.Path, "/")
	return owner
}

// Sibling is the URL of another repository on the same host, reached in the same way.
func (r Repo) Sibling(path string) string {
	at := strings.LastIndex(r.url, r.Path)
	return r.url[:at] + path + r.url[at+len(r.Path):]
}

// ProposalPage is where a forge that isn't GitHub opens a pull request, if its host says which forge it is.
func (r Repo) ProposalPage(base, branch string) string {
	site := "https://" + r.Host + "/" + r.Path
	switch {
	case r.Host == "":
		return ""
	case strings.Contains(r.Host, "gitlab"):
		query := url.Values{"merge_request[source_branch]": {branch}, "merge_request[target_branch]": {base}}
		return site + "/-/merge_requests/new?" + query.Encode()
	case r.Host == "bitbucket.org":
		return site + "/pull-requests/new?" + url.Values{"source": {branch}, "dest": {base}}.Encode()
	}
	return site
}
