package reviewpage

import (
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// maxBlob bounds each side of a file that is shown.
const maxBlob = 8 << 20

// A text is both sides of a file in full, so that the page can highlight it and unfold it.
type text struct {
	Old   string `json:"old"`
	New   string `json:"new"`
	Hunks []hunk `json:"hunks"`
}

func (p *page) text(w http.ResponseWriter, r *http.Request) {
	before, after := gitops.ObjectID(r.FormValue("old")), gitops.ObjectID(r.FormValue("new"))
	value, err := textOf(r.Context(), p.Sessions.Repo.Git, before, after)
	reply{Value: value}.write(w, err)
}

func textOf(ctx context.Context, git gitops.Git, before, after gitops.ObjectID) (t text, err error) {
	t.Old, err = readBlob(ctx, git, before)
	if err != nil {
		return t, err
	}
	t.New, err = readBlob(ctx, git, after)
	if err != nil {
		return t, err
	}
	if before == "" || after == "" {
		t.Hunks = []hunk{{Removed: len(linesOf(t.Old)), Added: len(linesOf(t.New))}}
		return t, nil
	}
	t.Hunks, err = hunksBetween(ctx, git, before, after)
	return t, err
}

// image serves only bitmaps. An SVG can hold a script, and is shown as the text that it is.
func (p *page) image(w http.ResponseWriter, r *http.Request) {
	content, err := readBlob(r.Context(), p.Sessions.Repo.Git, gitops.ObjectID(r.FormValue("id")))
	kind := http.DetectContentType([]byte(content[:min(len(content), 512)]))
	if err != nil || !strings.HasPrefix(kind, "image/") {
		http.Error(w, "this is no image that the page shows", http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", kind)
	_, _ = io.WriteString(w, content) // the browser has gone
}

// readBlob returns nothing for no id.
func readBlob(ctx context.Context, git gitops.Git, id gitops.ObjectID) (string, error) {
	if id == "" {
		return "", nil
	}
	if err := checkIDs(id); err != nil {
		return "", err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := git.Command(ctx, "cat-file", "blob", id.String())
	out, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	content, _ := io.ReadAll(io.LimitReader(out, maxBlob+1)) // Wait has the cause
	if len(content) > maxBlob {
		cancel()
		_ = cmd.Wait()
		return "", notice.Errorf("the file is over %d MB", maxBlob>>20).Hinting("git omh s diff shows it")
	}
	if err := cmd.Wait(); err != nil {
		return "", notice.Errorf("git can't read the file %.12s: %w", id, err).Hinting("reload the page")
	}
	return string(content), nil
}

// checkIDs keeps what the page sends from being an option or a revision to git.
func checkIDs(ids ...gitops.ObjectID) error {
	for _, id := range ids {
		if len(id) != 40 && len(id) != 64 || strings.Trim(id.String(), "0123456789abcdef") != "" {
			return notice.Errorf("%q is not the id of an object", id).Hinting("reload the page")
		}
	}
	return nil
}

// linesOf splits as git counts.
func linesOf(content string) []string {
	if content == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(content, "\n"), "\n")
}
