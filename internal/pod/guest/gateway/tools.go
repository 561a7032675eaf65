package gateway

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/tool"
)

// maxAdded bounds the disk that an agent can have filled from outside its own container.
const maxAdded = 50

// serveTools has a process of its own install what the agent asks for, so the agent's network stays as it is.
func (g *gateway) serveTools(w http.ResponseWriter, r *http.Request, now *regime) {
	r.Body = http.MaxBytesReader(w, r.Body, 4<<10)
	_ = r.ParseForm() // a broken form names no tool
	words := r.PostForm["tool"]
	g.installing.Lock()
	defer g.installing.Unlock()
	if err := admitTools(now.pushed, words); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	// The helper is the same user, and could otherwise read the keys out of this process.
	if err := hideMemory(); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	args := append([]string{"guest", "installer", "--link", paths.Added, paths.Tools}, words...)
	helper := exec.Command(paths.Omh, args...)
	helper.Env = append(os.Environ(), "HTTPS_PROXY="+now.pushed.Proxy.URL, "NO_PROXY="+now.pushed.Proxy.NoProxy)
	receipts, err := helper.Output()
	if err != nil {
		http.Error(w, "the installer failed: "+err.Error(), http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(receipts) // an agent that has hung up has its tools all the same
}

func admitTools(pushed policy.Policy, words []string) error {
	const permanently = "the user can add a tool with: git omh repo set tools NAME"
	list, _ := os.ReadFile(filepath.Join(paths.Added, paths.AddedList))
	added := slices.Compact(slices.Sorted(slices.Values(append(strings.Fields(string(list)), words...))))
	switch {
	case pushed.Network == policy.None:
		return errors.New(`nothing is installed while network is "none"; ` + permanently)
	case !pushed.AddTools:
		return errors.New("the feature toolbox is off; " + permanently)
	case len(added) > maxAdded:
		return fmt.Errorf("a session can add %d tools at most; %s", maxAdded, permanently)
	case len(words) == 0:
		return errors.New("no tool is named")
	}
	for _, word := range words {
		request, err := tool.Parse(word)
		if err != nil {
			return err
		}
		if request.Foreign() || tool.Define(request.Name).Debian != nil {
			return fmt.Errorf("%s is not a conda-forge package; %s", request.Name, permanently)
		}
	}
	return nil
}
