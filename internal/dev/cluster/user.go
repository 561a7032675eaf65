package cluster

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/pod/copied"
	"github.com/git-omh/git-omh/testrepos"
)

// Adopt makes the cluster a throwaway user's default engine, with the least role. It returns the
// engine's name, and a function that removes what the user has left in the shared cache and in the cluster.
func (c Cluster) Adopt(user *tryout.User) (engine string, cleanUp func() error, err error) {
	engine = "cluster-" + filepath.Base(user.Home)
	settings := "engine = \"" + engine + "\"\n" + c.settings(engine)
	user.Env = append(user.Env, "KUBECONFIG="+c.Kubeconfig)
	cleanUp = func() error {
		cache, err := tryout.CacheHome()
		if err != nil {
			return err
		}
		_, err = c.Kubectl(context.Background(), "", "delete", "pods,networkpolicies", "--wait=false", Owned(user))
		return errors.Join(err, agentdir.Dir(filepath.Join(cache, "omh", "engines", engine)).RemoveAll())
	}
	return engine, cleanUp, testrepos.Files{".omh/settings.toml": settings}.Write(user.Home)
}

// Owned is kubectl's flag for the objects that a user has made, and that also meet each term.
func Owned(user *tryout.User, terms ...string) string {
	owner, _ := os.ReadFile(filepath.Join(user.Home, ".omh", "state", "engines", "owner")) // with none, nothing matches
	return "--selector=" + strings.Join(append(terms, copied.OwnerLabel+"="+string(owner)), ",")
}
