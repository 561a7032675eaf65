package catalogue

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// InImage reports whether every pod has a program that servers are started with, given the user's packages.
func InImage(program string, packages []string) bool {
	return slices.Contains(slices.Concat([]string{"sh", "bash", "env", "node", "npx"}, base.ImagePackages(), packages),
		program)
}

// HostPath returns the first of words that names a file of this machine, which a pod doesn't have.
func HostPath(h home.Home, words ...string) string {
	for _, word := range words {
		if _, value, isFlag := strings.Cut(word, "="); isFlag {
			word = value
		}
		inHome := slices.ContainsFunc([]string{"~/", "$HOME/", "${HOME}/", h.User + "/"}, func(prefix string) bool {
			return strings.HasPrefix(word+"/", prefix)
		})
		top, _, _ := strings.Cut(strings.TrimPrefix(word, "/"), "/")
		everywhere := slices.Contains([]string{"", "bin", "dev", "proc", "work"}, top) || word == "/tmp" ||
			strings.HasPrefix(word, "/usr/bin/")
		_, err := os.Lstat(word)
		onHost := err == nil || top == "Users" || top == "home"
		if inHome && h.User != "" || path.IsAbs(word) && !everywhere && onHost {
			return h.Label(word)
		}
	}
	return ""
}

// Obstacle says why a server couldn't start in a pod, or nothing.
func Obstacle(h home.Home, server compose.Server, packages []string) string {
	if server.URL != "" {
		return ""
	}
	words := slices.Concat([]string{server.Command}, server.Args)
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		words = append(words, server.Env[name])
	}
	program, file := path.Base(server.Command), HostPath(h, words...)
	switch {
	case program == "docker" || program == "podman":
		return "it starts a container, which a pod can't"
	case file != "":
		return fmt.Sprintf("it needs %s, which is not in the pod", redact.Text(file))
	case !InImage(program, packages):
		return fmt.Sprintf("the pod's image has no %s", server.Command)
	}
	return ""
}

// ServerNotices are the warnings about a server that is being added as it is.
func ServerNotices(h home.Home, server compose.Server, packages []string) []notice.Notice {
	var notices []notice.Notice
	if obstacle := Obstacle(h, server, packages); obstacle != "" {
		notices = append(notices, notice.New("server-may-not-start", "the server %s may not start: %s",
			server.Name, obstacle).
			Hinting("a server runs inside the pod; git omh config set packages NAME adds a Debian package to it"))
	}
	if HoldsSecret(server) {
		notices = append(notices, notice.New("stored-secret", "%s holds a secret of the server %s",
			File(h, compose.ServersFile).Name(), server.Name).
			Hinting("if you keep your catalogue in git, put '${NAME}' in its place with git omh config edit mcp"))
	}
	return notices
}

// HoldsSecret reports whether a server has a credential written into it.
func HoldsSecret(server compose.Server) bool {
	for _, values := range []map[string]string{server.Env, server.Headers, {"secret": server.OAuth.ClientSecret}} {
		for name, value := range values {
			if redact.LooksSecret(name, value) {
				return true
			}
		}
	}
	words := append([]string{server.URL}, server.Args...)
	return !slices.Equal(words, settings.MaskWords("", words))
}
