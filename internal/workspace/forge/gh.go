package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
)

// gh prepares a call. It runs outside any repository, since gh runs git where it starts.
func gh(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "gh", args...)
	cmd.Dir = "/"
	cmd.Env = append(os.Environ(),
		"GH_NO_UPDATE_NOTIFIER=1", "GH_PROMPT_DISABLED=1", "GH_FORCE_TTY=", "CLICOLOR_FORCE=", "GH_DEBUG=")
	return cmd
}

// api runs gh api, with body as its JSON input unless that is nil.
func (r Repo) api(ctx context.Context, out io.Writer, body any, args ...string) error {
	defer trace.Start(ctx, "gh", args...)()
	cmd := gh(ctx, append([]string{"api", "--hostname", r.Host}, args...)...)
	if body != nil {
		input, err := json.Marshal(body)
		if err != nil {
			return err
		}
		cmd.Args, cmd.Stdin = append(cmd.Args, "--input", "-"), bytes.NewReader(input)
	}
	var said strings.Builder
	cmd.Stdout, cmd.Stderr = out, &said
	if err := cmd.Run(); err != nil {
		return r.explain(err, strings.TrimPrefix(strings.TrimSpace(said.String()), "gh: "))
	}
	return nil
}

func (r Repo) explain(cause error, said string) error {
	if errors.Is(cause, exec.ErrNotFound) {
		return notice.Errorf("this needs gh, GitHub's command line").Hinting("install it, and run gh auth login")
	}
	if said == "" {
		said = cause.Error()
	}
	err := notice.Errorf("%s/%s: %s", r.Host, r.Path, said)
	switch {
	case strings.Contains(said, "rate limit") || strings.Contains(said, "HTTP 429"):
		return err.Hinting("try again later; gh api rate_limit says when the limit resets")
	case strings.Contains(said, "HTTP 401") || strings.Contains(said, "auth login"):
		return err.Hinting("gh auth login --hostname %s", r.Host)
	case strings.Contains(said, "HTTP 404") || strings.Contains(said, "HTTP 403"):
		return err.Hinting("check the number, and that gh auth status shows an account with access")
	}
	return err.Hinting("gh auth status checks the connection")
}

// pages returns each JSON value that a call prints. With --paginate that is one for each page.
func pages[T any](ctx context.Context, r Repo, body any, args ...string) ([]T, error) {
	if slices.Contains(args, "--paginate") {
		args = append(args, "--jq", ".") // without a filter, some versions splice the pages together
	}
	var out bytes.Buffer
	if err := r.api(ctx, &out, body, args...); err != nil {
		return nil, withReasons(err, out.Bytes())
	}
	var all []T
	for decoder := json.NewDecoder(&out); all == nil || decoder.More(); {
		var page T
		if err := decoder.Decode(&page); err != nil {
			return nil, notice.Errorf("invalid reply from %s: %w", r.Host, err).Hinting("try again in a moment")
		}
		all = append(all, page)
	}
	return all, nil
}

// withReasons adds what gh leaves in the reply: it only says that a validation failed.
func withReasons(err error, reply []byte) error {
	var failure struct{ Errors []struct{ Message string } }
	_ = json.Unmarshal(reply, &failure) // any other reply has no reasons
	for _, reason := range failure.Errors {
		if !strings.Contains(err.Error(), reason.Message) {
			err = notice.Errorf("%w: %s", err, reason.Message).Hinting("mend that, and try again")
		}
	}
	return err
}

func one[T any](ctx context.Context, r Repo, body any, args ...string) (value T, err error) {
	all, err := pages[T](ctx, r, body, args...)
	if err != nil {
		return value, err
	}
	return all[0], nil
}

// Token is the one that gh uses for the repository's host.
func (r Repo) Token(ctx context.Context) (string, error) {
	token, err := gh(ctx, "auth", "token", "--hostname", r.Host).Output()
	if err != nil {
		return "", r.explain(err, "there is no token; run gh auth login")
	}
	return strings.TrimSpace(string(token)), nil
}

// API is the address of the host's REST interface.
func (r Repo) API() string {
	switch {
	case r.Host == GitHub || strings.HasSuffix(r.Host, ".ghe.com"):
		return "https://api." + r.Host
	default:
		return "https://" + r.Host + "/api/v3"
	}
}
