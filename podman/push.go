package podman

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
)

// Push sends a tagged image to a registry as REPOSITORY:TAG, and returns the digest of its manifest there.
// It uses Docker's form of the API, which gives the digest in every supported version of Podman.
func (c *Client) Push(ctx context.Context, image, destination string) (string, error) {
	if err := c.Check(ctx); err != nil {
		return "", err
	}
	defer c.KeepAlive(ctx)()
	doing := "push to " + destination
	defer trace.Start(ctx, "engine", doing)()
	registry, _, _ := strings.Cut(destination, "/")
	query := url.Values{"destination": {destination}}
	if isLoopback(registry) {
		query.Set("tlsVerify", "false") // as Docker and containerd do, since nothing leaves the computer
	}
	address := url.URL{Scheme: "http", Host: "d", Path: "/images/" + image + "/push", RawQuery: query.Encode()}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), nil)
	if err != nil {
		return "", err
	}
	if login := loginFor(destination, authFiles()); login != "" {
		request.Header.Set("X-Registry-Auth", login)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return "", lost(ctx, doing, err)
	}
	defer response.Body.Close()
	digest, err := pushedDigest(response.Body)
	if err != nil {
		return "", notice.Errorf("Podman can't %s: %w", doing, err).
			Hinting("check the engine's registry, and log in with: %s", notice.Command("podman", "login", registry))
	}
	return digest, nil
}

// pushedDigest reads a push's events, of which the last is "TAG: digest: DIGEST size: BYTES".
func pushedDigest(body io.Reader) (string, error) {
	for events := json.NewDecoder(body); ; {
		var event struct{ Status, Error, Message string }
		if err := events.Decode(&event); err != nil {
			return "", errors.Join(errors.New("it ended without a digest"), err)
		}
		if fault := event.Error + event.Message; fault != "" {
			return "", errors.New(notice.EscapeLine(fault))
		}
		if _, rest, found := strings.Cut(event.Status, ": digest: sha256:"); found {
			hex, _, _ := strings.Cut(rest, " ")
			return "sha256:" + hex, nil
		}
	}
}

func isLoopback(registry string) bool {
	host, _, err := net.SplitHostPort(registry)
	if err != nil {
		host = registry
	}
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// authFiles are where `podman login` keeps logins, in the order that Podman reads them.
func authFiles() []string {
	if file := os.Getenv("REGISTRY_AUTH_FILE"); file != "" {
		return []string{file}
	}
	var files []string
	if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" {
		files = append(files, filepath.Join(dir, "containers", "auth.json"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		files = append(files, filepath.Join(home, ".config", "containers", "auth.json"))
	}
	return files
}

// loginFor returns the user's login for an image as the API's header has it, or "". A Podman machine can't
// read the host's files. With no login here, the service looks in its own, and asks its credential helpers.
func loginFor(image string, files []string) string {
	for _, file := range files {
		var stored struct {
			Auths map[string]struct{ Auth []byte }
		}
		content, _ := os.ReadFile(file)
		if json.Unmarshal(content, &stored) != nil {
			continue
		}
		// A login can be for a registry or for a path in it, and the longest counts.
		for scope := image[:max(strings.LastIndex(image, ":"), 0)]; scope != ""; {
			if user, password, found := strings.Cut(string(stored.Auths[scope].Auth), ":"); found {
				header := asJSON(map[string]string{"username": user, "password": password})
				return base64.URLEncoding.EncodeToString([]byte(header))
			}
			scope = scope[:max(strings.LastIndex(scope, "/"), 0)]
		}
	}
	return ""
}
