package launch

import (
	"cmp"
	"context"
	"net/url"
	"path"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/workspace/forge"
)

const ghConfigDir = paths.Profile + "/gh"

// forgeFiles send every request of the pod's gh to the gateway.
func (l *Launcher) forgeFiles() []adapters.File {
	if !l.ReadsForge() {
		return nil
	}
	config := "version: \"1\"\nhttp_unix_socket: " + path.Join(paths.Gateway, policy.Socket) + "\n"
	return []adapters.File{{Path: ghConfigDir + "/config.yml", Content: config}}
}

// forgeEnv names the repository, since git in the pod has no remotes.
func (l *Launcher) forgeEnv(ctx context.Context) map[string]string {
	if !l.ReadsForge() {
		return nil
	}
	repo, _ := forge.Main(ctx, l.Config) // forgeRoutes says what is wrong
	return map[string]string{
		"GH_CONFIG_DIR": ghConfigDir, "GH_HOST": repo.Host, "GH_REPO": repo.Host + "/" + repo.Path,
		"GH_TOKEN": placeholderKey, "GH_ENTERPRISE_TOKEN": placeholderKey,
		"GH_NO_UPDATE_NOTIFIER": "1", "GH_PROMPT_DISABLED": "1", "GH_TELEMETRY": "false",
	}
}

// forgeRoutes hold the token of the user's gh. A launch goes on without one, and says so.
func (l *Launcher) forgeRoutes(ctx context.Context) []policy.Route {
	if !l.ReadsForge() {
		return nil
	}
	route, err := l.forgeRoute(ctx)
	if err != nil {
		l.User.Notify(notice.New("no-forge", "the agent's gh won't work: %v", err).Hinting("%s", notice.HintOf(err)))
		return nil
	}
	return []policy.Route{route}
}

func (l *Launcher) forgeRoute(ctx context.Context) (policy.Route, error) {
	repo, err := forge.Main(ctx, l.Config)
	if err != nil {
		return policy.Route{}, err
	}
	if err := repo.RequireGitHub(ctx, "git omh repo set forge off"); err != nil {
		return policy.Route{}, err
	}
	token, err := repo.Token(ctx)
	if err != nil {
		return policy.Route{}, err
	}
	api, err := url.Parse(repo.API())
	if err != nil {
		return policy.Route{}, err
	}
	return policy.Route{
		Name:     "omh-forge",
		Forge:    api.Host,
		Upstream: cmp.Or(l.Getenv("GITHUB_API_URL"), repo.API()),
		Headers:  map[string]string{"Authorization": "token " + token},
	}, nil
}
