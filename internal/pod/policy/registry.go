package policy

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"
)

// ToolsPath is where the agent asks the gateway for tools.
const ToolsPath = "/tools"

// A Registry is an address below which the gateway reads packages on the agent's behalf. It
// answers for that host itself, over TLS too, so lock files keep their real addresses.
type Registry struct {
	URL string `json:"url"`
	// Authorization is added to each read. It may be empty.
	Authorization string `json:"authorization,omitempty"`
}

// A CheckedRegistry is a Registry, checked and parsed.
type CheckedRegistry struct {
	Authorization string
	URL           *url.URL
	Target        Target
}

func compileRegistry(r Registry) (CheckedRegistry, error) {
	address, target, err := parseWebURL(r.URL)
	if err == nil && !httpguts.ValidHeaderFieldValue(r.Authorization) {
		err = fmt.Errorf("the credential for %s holds a character that HTTP can't carry", target)
	}
	return CheckedRegistry{r.Authorization, address, target}, err
}

// RegistryAt returns one of the registries that a host serves, or nil.
func (r *Rules) RegistryAt(t Target) *CheckedRegistry {
	at := slices.IndexFunc(r.registries, func(c CheckedRegistry) bool { return c.Target == t })
	if at < 0 || r.network == None {
		return nil
	}
	return &r.registries[at]
}

// RegistryFor returns the registry that a request only reads from, or nil. The longest address wins.
func (r *Rules) RegistryFor(method string, address *url.URL) *CheckedRegistry {
	target, err := TargetOf(address)
	if err != nil || r.network == None || !onlyReads(method, address) {
		return nil
	}
	var best *CheckedRegistry
	for i, c := range r.registries {
		matches := c.Target == target && c.URL.Scheme == address.Scheme && isBelow(c.URL.Path, address.Path)
		if matches && (best == nil || len(c.URL.Path) > len(best.URL.Path)) {
			best = &r.registries[i]
		}
	}
	return best
}

// isBelow compares whole folders. Those of root may be globs, as in GOPRIVATE, and a repository may end in .git.
func isBelow(root, name string) bool {
	isSlash := func(r rune) bool { return r == '/' }
	globs, parts := strings.FieldsFunc(root, isSlash), strings.FieldsFunc(name, isSlash)
	return len(parts) >= len(globs) && slices.EqualFunc(globs, parts[:len(globs)], func(glob, part string) bool {
		matches, _ := path.Match(glob, strings.TrimSuffix(part, ".git"))
		return matches || glob == part
	})
}

// accountPaths are where npm's own registry and Artifactory answer a GET with a credential.
var accountPaths = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)/-/npm/v1/tokens|/api/npm/(auth|[^/]+/auth/[^/]+)$|/api/security/|/access/api/|/api_key`)
})

// onlyReads admits downloads and git's fetch, and only at a path that every server reads alike.
func onlyReads(method string, address *url.URL) bool {
	name := address.Path
	if slices.Contains(strings.Split(name, "/"), "..") || strings.ContainsAny(name, `\;%`) {
		return false
	}
	// A push begins with a GET.
	if accountPaths().MatchString(path.Clean(name)) || address.Query().Get("service") == "git-receive-pack" {
		return false
	}
	return method == http.MethodGet || method == http.MethodHead ||
		method == http.MethodPost && strings.HasSuffix(name, "/git-upload-pack")
}

// AdmitDownload judges an address that a registry redirects to, which may be any public one.
func (r *Rules) AdmitDownload(t Target, addr netip.Addr, own []netip.Addr) error {
	if r.RegistryAt(t) != nil {
		return nil
	}
	return r.AdmitAddress(t, addr, own)
}
