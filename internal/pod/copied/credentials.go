package copied

import (
	"context"
	"regexp"
	"sync"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
)

// credential matches a password in an address, as a proxy's may have, and npm's variables for a login.
var credential = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)=['"]?(\w+://)?[^/@\s:]+:[^/@\s]+@|^npm_config_.*(_auth|_password)`)
})

// refuseCredential is for what an install takes from the user's environment, which a spec or a build would store.
func (e *Engine) refuseCredential(what, text string) error {
	if e.Nearby || !credential().MatchString(text) {
		return nil
	}
	return notice.Errorf("%s has a credential, which would be stored on the engine %s", what, e.Name).
		Hinting("unset it for the first launch there, which does the installing")
}

// Build makes an image and returns its id.
func (e *Engine) Build(ctx context.Context, build pod.Build) (string, error) {
	if err := e.refuseCredential("your proxy's variable", string(build.Files[pod.ProxyFile])); err != nil {
		return "", err
	}
	return e.Backend.Build(ctx, build)
}
